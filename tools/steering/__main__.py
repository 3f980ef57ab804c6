"""Print the table of docs/steering.md: each figure's worst value over lenses, delays and seeds."""

import argparse
import itertools
from collections.abc import Callable

import numpy as np

from edge_tracker.simulator.rig import Mechanics
from tools.steering.cases import CASES, DELAYS_S, Case
from tools.steering.rendered import follow_rendered
from tools.steering.trial import Course, OldSketch, Setup, Trace, follow_modelled


def worst_figures(case: Case, follow: Callable[[Setup, Course], Trace], takes_speeds: bool, seeds: int) -> list[float]:
    figures = []
    for lens_deg, delay_s, seed in itertools.product(case.lenses_deg, DELAYS_S, range(seeds)):
        setup = Setup(lens_deg, Mechanics(takes_speeds, delay_s), seed)
        course = case.course(setup.px_per_degree)
        trace = follow(setup, course)
        figures.append([figure.measure(trace, course) for figure in case.figures])
    return np.max(figures, axis=0).tolist()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.steering", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; all by default")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rendered", action="store_true", help="use rendered frames and the real tracker; it is slow")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)}")
    follow = follow_rendered if arguments.rendered else follow_modelled
    print("| Worst figure | Bar | Positions | Speeds | 0.1.0's sketch, on the model |\n|---|---|---|---|---|")
    missed = False
    for case in (CASES[name] for name in arguments.cases or CASES):
        ours = [worst_figures(case, follow, takes_speeds, arguments.seeds) for takes_speeds in (False, True)]
        old = worst_figures(case, lambda setup, course: OldSketch(setup).follow(course), False, arguments.seeds)
        for figure, *values in zip(case.figures, *ours, old, strict=True):
            cells = ("never" if np.isinf(value) else f"{value:.{2 if 0 < value < 2 else 0}f}" for value in values)
            print(f"| {figure.name} | under {figure.bar:g} | {' | '.join(cells)} |", flush=True)
            missed |= max(values[:2]) >= figure.bar
    return missed


raise SystemExit(main())
