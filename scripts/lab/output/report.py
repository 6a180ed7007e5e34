# SPDX-License-Identifier: GPL-2.0
"""report.html: one file, with no script, that fetches nothing."""

import multiprocessing
import os
import shlex
import warnings
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import jinja2

from .. import paths, units
from ..agent import system
from ..analysis.result import Json
from . import canvas, heat, plots, summary, tables, topology

Key = tuple[str, str]       # a run, and one of PICTURES

LISTED_FLOWS = 64

# The slowest first.
PICTURES = {"queues": plots.queues, "topology": topology.draw, "pauses": plots.pauses,
            "heat": heat.draw, "rates": plots.rates, "completions": plots.completions}

# The browser draws the text, with fonts of its own.
warnings.filterwarnings("ignore", "Glyph .* missing")


def _slowest(flows: list[Json]) -> list[Json]:
    return sorted(flows, key=lambda flow: flow["rate"] or 0)[:LISTED_FLOWS]


PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(f"{paths.PACKAGE}/templates"), autoescape=True,
    undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
PAGES.filters.update(size=units.SIZE.show, time=units.TIME.show, rate=units.RATE.show,
                     share=units.SHARE.show, metres=units.LENGTH.show, shell=shlex.join)
PAGES.globals.update(plots=plots, figures=tables.figures, slowdowns=tables.slowdowns,
                     slowest=_slowest)


def render(template: str, **values: Any) -> str:
    return PAGES.get_template(template).render(values)


def warm_up() -> None:
    """Load the templates and fonts now, and not once in each process that draws."""
    for template in "report.html", "page.html", "figures.html":
        PAGES.get_template(template)
    figure = canvas.new(1)
    figure.subplots().imshow([[0]])
    canvas.as_url(figure)


def _pictures(runs: Json) -> dict[Key, str]:
    """They take longer than a small fabric's run, so every CPU draws some."""
    workers = min(len(PICTURES) * len(runs), len(os.sched_getaffinity(0)))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"),
                             initializer=system.die_with_parent) as pool:
        drawn = {(run, picture): pool.submit(draw, runs[run])
                 for picture, draw in PICTURES.items() for run in runs}
        return {key: image.result() for key, image in drawn.items()}


def of_result(result: Json) -> str:
    return render("report.html", result=result, clock=summary.clock(result),
                  pictures=_pictures(result["runs"]))
