"""The page on which a user chooses and watches targets."""

from edge_tracker.links.web.access import ready_link
from edge_tracker.links.web.link import WebLink

__all__ = ["WebLink", "ready_link"]
