import subprocess
import sys

PROGRAM = """
import logging
from edge_tracker.cli.messages import show_messages

with show_messages():
    for _ in range(20_000):
        logging.getLogger("edge_tracker.test").warning("rtsp://me:hunter2@camera.invalid is silent")
"""


def test_messages_hide_passwords_and_never_wait_for_their_reader():
    with subprocess.Popen([sys.executable, "-c", PROGRAM], stderr=subprocess.PIPE, text=True) as process:
        assert process.wait(60) == 0
        assert process.stderr.readline() == "warning: rtsp://me:***@camera.invalid is silent\n"
