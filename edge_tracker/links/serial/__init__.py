"""Checksummed text lines over a serial port."""

from edge_tracker.links.serial.link import SerialLink
from edge_tracker.links.serial.port import check_port

__all__ = ["SerialLink", "check_port"]
