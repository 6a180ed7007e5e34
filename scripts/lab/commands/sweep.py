# SPDX-License-Identifier: GPL-2.0
"""Run a scenario once for each combination of several keys' values."""

import contextlib
import itertools
import json
import math
import os
import shutil
import sys
from typing import Sequence

from ..analysis import ranking, result
from ..analysis.result import Json
from ..errors import LabError
from ..output import sweep as output
from ..planning.target import Target
from ..running import conduct, fingerprint, results
from ..running.experiment import Experiment, prepare
from ..scenario import scenario

Axis = tuple[str, Sequence[str]]            # a key, and its values

VERDICTS = ["pass", "fail", "invalid"]      # from best to worst
MOST_POINTS = 4096
ENDED = ".ended"


def _grid(axes: Sequence[Axis]) -> list[dict[str, str]]:
    keys = [key for key, _ in axes]
    for key in keys:
        if keys.count(key) > 1:
            raise LabError(f'"{key}" is given twice; list all its values once, with commas')
    if (count := math.prod(len(values) for _, values in axes)) > MOST_POINTS:
        raise LabError(f"these values make {count:,} points, and a sweep takes {MOST_POINTS:,}; "
                       'give fewer, or search them with "tune --vary"')
    return [dict(zip(keys, values)) for values in itertools.product(*dict(axes).values())]


def _outcome(judged: Json) -> Json:
    return {**{key: judged[key] for key in ("verdict", "reasons", "scale")},
            "failed": [each["title"] for each in judged["expectations"] if not each["holds"]],
            "runs": {name: {key: each[key] for key in ("title", "metrics")}
                     for name, each in judged["runs"].items()}}


def _recall(directory: str, name: str, mark: str) -> Json | None:
    """Another command's record goes, as its results are about to be overwritten."""
    with contextlib.suppress(FileNotFoundError), open(f"{directory}/{ENDED}/{name}") as file:
        recorded, outcome = json.load(file)
        if recorded == mark and os.path.exists(f"{directory}/{name}/result.json"):
            return dict(outcome)
        os.remove(file.name)
    return None


def _carry_on(experiments: dict[str, Experiment], directory: str, jobs: int,
              cluster: str) -> list[Json]:
    """Until all have ended, ENDED has a record of each that has; the same command skips those."""
    marks = {name: fingerprint.of_experiment(each) for name, each in experiments.items()}
    outcomes = {name: outcome for name in experiments
                if (outcome := _recall(directory, name, marks[name]))}
    if outcomes:
        print(f"Going on after {len(outcomes)} of {len(experiments)} values", file=sys.stderr)
    if rest := {f"{directory}/{name}": each for name, each in experiments.items()
                if name not in outcomes}:
        with contextlib.closing(conduct.carry_out(rest, jobs, cluster)) as endings:
            for path, judged in endings:
                name = os.path.basename(path)
                outcomes[name] = _outcome(judged)
                results.save(f"{directory}/{ENDED}/{name}",
                             json.dumps([marks[name], outcomes[name]]))
    return [outcomes[name] for name in experiments]


def mark_best(points: Sequence[Json]) -> None:
    """Only a point that passes can be the best."""
    passed = [point for point in points if point["verdict"] == "pass"]
    order = ranking.order([point["runs"][scenario.MAIN]["metrics"] for point in passed],
                          [ranking.Criterion("lost"), *ranking.CRITERIA])
    for point in points:
        point["best"] = bool(passed) and point is passed[order[0]]


def sweep(path: str, settings: Sequence[scenario.Setting], axes: Sequence[Axis], target: Target,
          directory: str | None, jobs: int, cluster: str) -> str:
    directory = directory or results.default_directory(path) + "-sweep"
    results.check_writable(directory)
    grid = {f"{number}-{results.file_name(' '.join(values.values()))}": values
            for number, values in enumerate(_grid(axes), 1)}
    experiments = {
        name: prepare(path, [*settings, *(scenario.setting(key, value, "sweep")
                                          for key, value in values.items())], target)
        for name, values in grid.items()}
    try:
        outcomes = _carry_on(experiments, directory, jobs, cluster)
    except SystemExit:
        print("Stopped; the same command goes on from here", file=sys.stderr)
        raise
    points: list[Json] = [
        {"value": ", ".join(values.values()), "values": values, "directory": name, **outcome}
        for (name, values), outcome in zip(grid.items(), outcomes)]
    mark_best(points)

    keys = [key for key, _ in axes]
    swept: Json = {
        "version": result.VERSION, "name": next(iter(experiments.values())).scenario.name,
        "key": ", ".join(keys), "keys": keys, "points": points,
        "verdict": max((point["verdict"] for point in points), key=VERDICTS.index)}
    results.write(directory, swept, output.page(swept))
    results.save(f"{directory}/points.csv", output.sheet(swept))
    shutil.rmtree(f"{directory}/{ENDED}")
    print(output.summary(swept))
    print(f"\nSee {directory}/report.html; beside it: result.json, points.csv, and a directory "
          "for each point")
    return str(swept["verdict"])
