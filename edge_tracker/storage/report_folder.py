"""The folder of a report, whose files replace those of an earlier report and nothing else."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from edge_tracker.errors import StorageError
from edge_tracker.storage.files import replaced_atomically

MARK_WITHIN_BYTES = 512


class ReportFolder:
    def __init__(self, path: Path, marks: Mapping[str, str]) -> None:
        """Make it before the work, so that a long run does not end with nowhere to write.

        `marks` has each file's name, and some text near its start by which an earlier report is known.
        """
        self.path = path
        with self._worded_errors():
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
            for name, mark in marks.items():
                if (path / name).exists() and mark.encode() not in _start_of(path / name):
                    raise StorageError(
                        f"{path / name} exists and is not a report of this kind: choose another --report"
                    )

    def write(self, contents: Mapping[str, bytes]) -> None:
        with self._worded_errors():
            for name, content in contents.items():
                with replaced_atomically(self.path / name) as file:
                    file.write(content)

    @contextmanager
    def _worded_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"cannot write the report to {self.path}: {error.strerror}") from None


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MARK_WITHIN_BYTES)
