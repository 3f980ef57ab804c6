"""Logs of made-up paths, written by the product's own formats."""

import csv

import numpy as np

from edge_tracker.analysis.summary import summarise_logs
from edge_tracker.config import load_settings
from edge_tracker.links.log_format import CsvLines, JsonLines
from edge_tracker.stages.stage import TRACK_COLUMNS
from edge_tracker.track import Record, State

RATE = 30


def records_of(centres, target=1, zones=None):
    """The centres are `x + iy`, one for each frame. NaN is a frame in which the target is lost."""
    records = []
    for frame, centre in enumerate(np.asarray(centres, complex).tolist()):
        record = Record(frame, round(frame / RATE, 6), target, State.LOST, confidence=0.1)
        if not np.isnan(centre):
            box = round(centre.real - 20, 3), round(centre.imag - 20, 3), 40.0, 40.0
            record = Record(*record[:3], State.TRACKING, *box, 0.9, 0.0, 0.0)
        records.append(record._replace(zones=zones(centre)) if zones else record)
    return records


def write_log(path, records, more_columns=()):
    lines = (CsvLines if path.suffix == ".csv" else JsonLines)([*TRACK_COLUMNS, *more_columns])
    path.write_bytes(lines.header + b"".join(map(lines.line, records)))
    return path


def summarise(*paths, longest_gap_s=3.0, **tables):
    settings = load_settings(None, tables)
    return summarise_logs(paths, settings.world, settings.zones, longest_gap_s)


def only_target(*paths, **options):
    [log] = summarise(*paths, **options).logs
    [target] = log.targets.values()
    return target


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
