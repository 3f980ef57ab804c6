"""What a check is given, and what it gives back."""

from enum import StrEnum
from typing import NamedTuple

from edge_tracker.config import Settings


class Patient(NamedTuple):
    settings: Settings
    is_service: bool = False
    """The settings, the user and the folders are the installed service's."""
    all_methods: bool = False


class Outcome(StrEnum):
    OK = "ok"
    FAIL = "FAIL"
    SKIP = "skip"


class Finding(NamedTuple):
    outcome: Outcome
    text: str
    fix: str | None = None
    """This is None where the text already says what to do."""
