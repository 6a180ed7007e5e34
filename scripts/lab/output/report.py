# SPDX-License-Identifier: GPL-2.0
"""report.html: one file, with no script, that fetches nothing."""

import shlex
import warnings
from typing import Any

import jinja2

from .. import paths, units
from ..analysis.result import Json
from . import heat, plots, summary, tables, topology

LISTED_FLOWS = 64


def _slowest(flows: list[Json]) -> list[Json]:
    return sorted(flows, key=lambda flow: flow["rate"] or 0)[:LISTED_FLOWS]


def _render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(f"{paths.PACKAGE}/templates"), autoescape=True,
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(size=units.SIZE.show, time=units.TIME.show, rate=units.RATE.show,
                               share=units.SHARE.show, metres=units.LENGTH.show, shell=shlex.join)
    with warnings.catch_warnings():
        # The browser draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return environment.get_template(template).render(
            values, heat=heat, plots=plots, topology=topology, figures=tables.figures,
            slowest=_slowest)


def of_result(result: Json) -> str:
    return _render("report.html", result=result, clock=summary.clock(result))


def of_sweep(sweep: Json) -> str:
    return _render("sweep.html", sweep=sweep)
