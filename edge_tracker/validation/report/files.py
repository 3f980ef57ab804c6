"""Writes report.json and report.html. They replace an earlier report, and nothing else."""

from pathlib import Path

import msgspec

from edge_tracker.storage.report_folder import ReportFolder
from edge_tracker.validation.report.page import as_page
from edge_tracker.validation.session import Findings
from edge_tracker.validation.summary import FORMAT

DATA, PAGE = "report.json", "report.html"


def report_folder(folder: Path) -> ReportFolder:
    return ReportFolder(folder, dict.fromkeys((DATA, PAGE), FORMAT))


def write_report(findings: Findings, folder: ReportFolder) -> Path:
    """Gives the page's path."""
    folder.write({DATA: msgspec.json.format(msgspec.json.encode(findings.summary)), PAGE: as_page(findings).encode()})
    return folder.path / PAGE
