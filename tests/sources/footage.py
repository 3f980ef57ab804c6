"""One small scene, as files and as a stream on loopback."""

import base64
import contextlib
import itertools
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
import numpy as np

from edge_tracker.simulator import Key, Scene, Thing
from tests.support import wait_until

SCENE = Scene(width=320, height=240, frame_count=30, things=[Thing(x=60, y=80, width=40, path=[Key(frame=29, x=260)])])
PASSWORD = "hunter2"


def write_video(path, scene=SCENE, codec="mpeg4", frame_rate=30, pixels="yuv420p", options=None, **tags):
    """`tags` say how the colours are coded, as `reformat` takes them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, frame_rate, {"qmin": "3", "qmax": "3"} if options is None else options)
        stream.width, stream.height = scene.width, scene.height
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else pixels
        for frame in scene.frames():
            picture = av.VideoFrame.from_ndarray(frame.to_bgr(), "bgr24").reformat(format=stream.pix_fmt, **tags)
            if tags and frame.index == 0:
                stream.codec_context.colorspace = picture.colorspace
                stream.codec_context.color_range = picture.color_range
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return path


def write_images(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for index, name in enumerate(names):
        cv2.imwrite(str(folder / name), SCENE.frame(index).to_bgr())
    return folder


def scene_index_of(frame):
    """Which of the scene's frames this is, after lossy coding."""
    errors = [np.abs(shown.y.astype(int) - frame.y).mean() for shown in _SCENE_FRAMES]
    assert min(errors) < 4
    return int(np.argmin(errors))


def next_frame(source):
    return wait_until(lambda: source.read(0.1))


_SCENE_FRAMES = list(SCENE.frames())


class StreamServer(ThreadingHTTPServer):
    """An IP camera: Motion JPEG behind a password. With `file` set, it serves that instead."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Viewer)
        self.url = f"http://user:{PASSWORD}@127.0.0.1:{self.server_port}/video"
        self.flowing, self.stopped = threading.Event(), threading.Event()
        self.flowing.set()
        self.file = None
        self.frames_sent = 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class _Viewer(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != "Basic " + base64.b64encode(f"user:{PASSWORD}".encode()).decode():
            self._answer(401, {"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": "0"})
            return
        with contextlib.suppress(ConnectionError):
            if self.server.file:
                self._answer(200, {})
                self.wfile.write(self.server.file.read_bytes())
            else:
                self._answer(200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
                self._send_frames()

    def _send_frames(self):
        for frame in itertools.cycle(_SCENE_FRAMES):
            if self.server.stopped.is_set():
                return
            if self.server.flowing.is_set():
                jpeg = cv2.imencode(".jpg", frame.to_bgr())[1].tobytes()
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg))
                self.wfile.write(jpeg + b"\r\n")
                self.server.frames_sent += 1
            time.sleep(0.01)

    def _answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
