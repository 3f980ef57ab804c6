"""Writes report.json and report.html. They replace an earlier report, and nothing else."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from edge_tracker.errors import StorageError
from edge_tracker.storage.files import replaced_atomically
from edge_tracker.validation.report.page import as_page
from edge_tracker.validation.session import Findings
from edge_tracker.validation.summary import FORMAT

DATA, PAGE = "report.json", "report.html"
MARK_WITHIN_BYTES = 512


def check_folder(folder: Path) -> None:
    """Called before the work, so that a long run does not end with nowhere to write."""
    with _worded_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        for path in filter(Path.exists, (folder / DATA, folder / PAGE)):
            with path.open("rb") as file:
                if FORMAT.encode() not in file.read(MARK_WITHIN_BYTES):
                    raise StorageError(f"{path} exists and is not a report of this program: choose another --report")


def write_report(findings: Findings, folder: Path) -> Path:
    """Gives the page's path."""
    contents = {DATA: msgspec.json.format(msgspec.json.encode(findings.summary)), PAGE: as_page(findings).encode()}
    with _worded_errors(folder):
        for name, content in contents.items():
            with replaced_atomically(folder / name) as file:
                file.write(content)
    return folder / PAGE


@contextmanager
def _worded_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write the report to {folder}: {error.strerror}") from None
