"""Talks to the web link as its page does, without a browser."""

import http.client
import json
import socket
from urllib.parse import urlencode, urlsplit


class WebClient:
    def __init__(self, link, name="test"):
        parts = urlsplit(link)
        self.address = parts.hostname, parts.port
        self.token = parts.fragment.removeprefix("token=")
        self.name = name
        self.shown = None

    def request(self, path, body=None, token=True, headers=()):
        """The response, with its body in `.content`."""
        connection = http.client.HTTPConnection(*self.address, timeout=30)
        headers = {"Authorization": f"Bearer {self.token}", **dict(headers)} if token else dict(headers)
        try:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            response.content = response.read()
            return response
        finally:
            connection.close()

    def view(self, **query):
        shown = {"shown": self.shown} if self.shown else {}
        view = json.loads(self.request("/view?" + urlencode({"viewer": self.name, **shown, **query})).content)
        if view.get("picture"):
            self.shown = view["picture"]["key"]
        return view

    def command(self, picture=None, **command):
        path = f"/command?picture={picture}" if picture else "/command"
        return json.loads(self.request(path, json.dumps(command)).content)

    def stall(self, requests=1000):
        """Asks for many pictures and reads none. Close the socket that this returns."""
        stalled = socket.socket()
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(self.address)
        request = f"GET /view?viewer={self.name} HTTP/1.1\r\nHost: unit\r\nAuthorization: Bearer {self.token}\r\n\r\n"
        stalled.sendall(request.encode() * requests)
        return stalled

    def is_up(self):
        try:
            return self.request("/").status == 200
        except ConnectionError:
            return False
