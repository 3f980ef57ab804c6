"""Keeps OpenCV quiet."""


def silence_opencv() -> None:
    """It writes straight to the terminal."""
    import cv2

    # OpenCV moved this function between the versions that we support.
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)
