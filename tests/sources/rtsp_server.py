"""The least of RTSP that FFmpeg accepts: one MPEG-TS file, as RTP packets on the same connection."""

import contextlib
import http.client
import socketserver
import struct
import threading

from tests.sources.footage import PASSWORD

DESCRIPTION = b"v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 33\r\na=control:video\r\n"
PAYLOAD_BYTES = 7 * 188


class RtspServer(socketserver.ThreadingTCPServer):
    """It sends the file at once and then falls silent, with the connection open."""

    daemon_threads = True

    def __init__(self, file):
        super().__init__(("127.0.0.1", 0), _Session)
        self.url = f"rtsp://user:{PASSWORD}@127.0.0.1:{self.server_address[1]}/live"
        self.content, self.plays = file.read_bytes(), 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError):
            while request := self.rfile.readline():
                self._answer(request.split()[0], http.client.parse_headers(self.rfile))

    def _answer(self, method, headers):
        body = DESCRIPTION if method == b"DESCRIBE" else b""
        lines = ["RTSP/1.0 200 OK", f"CSeq: {headers['CSeq']}", "Session: 1", f"Content-Length: {len(body)}"]
        if method == b"SETUP":
            lines.append("Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + body)
        if method == b"PLAY":
            self.server.plays += 1
            for number, start in enumerate(range(0, len(self.server.content), PAYLOAD_BYTES)):
                packet = struct.pack(">BBHII", 0x80, 33, number, 0, 1) + self.server.content[start:][:PAYLOAD_BYTES]
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
