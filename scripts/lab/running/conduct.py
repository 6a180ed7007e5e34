# SPDX-License-Identifier: GPL-2.0
"""Carry experiments out, here or on a cluster: measure them, judge them and write them down."""

import contextlib
import importlib.util
import os
import shutil
import threading
from typing import Generator, Mapping, Sequence, TypeVar

from ..analysis import result
from ..analysis.observation import Observation
from ..analysis.result import Json
from ..planning import planner
from . import launch, results
from .experiment import Experiment, check_runnable

Key = TypeVar("Key")
Seen = dict[str, Observation]       # by the run's name


def measure(orders: Sequence[launch.Order], jobs: int,
            cluster: str = "") -> Generator[tuple[int, str], None, None]:
    """As each run ends: its number, and a temporary directory with what it saw. Close this."""
    with launch.workspace() as work:
        if cluster:
            from .cluster import carry_out as on_cluster

            yield from on_cluster(orders, cluster, work)
        else:
            yield from launch.carry_out(orders, jobs, work)


def observe(experiments: Mapping[Key, Experiment], jobs: int,
            cluster: str = "") -> Generator[tuple[Key, Seen], None, None]:
    """As each experiment ends. Its runs' directories last until the next is asked for."""
    for experiment in experiments.values():
        check_runnable(experiment, here=not cluster)
    runs = [(key, planned) for key, each in experiments.items() for planned in each.runs]
    orders = [order for each in experiments.values() for order in each.orders()]
    ended: dict[Key, dict[str, str]] = {key: {} for key in experiments}
    with contextlib.closing(measure(orders, jobs, cluster)) as endings:
        for number, directory in endings:
            key, planned = runs[number]
            ended[key][planned.run.name] = directory
            if len(ended[key]) == len(experiments[key].runs):
                yield key, {each.run.name: Observation(each, ended[key][each.run.name])
                            for each in experiments[key].runs}
                for used in ended.pop(key).values():
                    shutil.rmtree(used)


def _prepare_reports() -> None:
    from ..output import report

    report.warm_up()


def _conclude(experiment: Experiment, seen: Seen, directory: str) -> Json:
    from ..output import report

    judged = result.judge(experiment.scenario, experiment.expectations, seen, experiment.target)
    os.makedirs(directory, exist_ok=True)
    for run in seen.values():
        for file in run.planned.plan.captures.values():
            shutil.move(f"{run.directory}/{file}", f"{directory}/{file}")
        if result.is_large(run.planned.plan):
            with open(f"{directory}/{run.run.name}.applied.txt", "w") as commands:
                commands.writelines(f"{line}\n" for line in result.applied(run.planned.plan))
        for number in range(1, len(run.run.commands) + 1):
            if os.path.exists(log := f"{run.directory}/{planner.command_log(number)}.log"):
                shutil.move(log, f"{directory}/{run.run.name}.{os.path.basename(log)}")
    results.write(directory, judged, report.of_result(judged))
    return judged


def carry_out(experiments: Mapping[str, Experiment], jobs: int,
              cluster: str = "") -> Generator[tuple[str, Json], None, None]:
    """Each key is the directory for that experiment's results, which are written as it ends."""
    for directory in experiments:
        results.check_writable(directory)
    for module in "matplotlib", "jinja2":
        if not importlib.util.find_spec(module):
            raise ModuleNotFoundError(f"No module named '{module}'")

    # That is slow, so it happens while the runs go on; but before a report forks to draw.
    importing = threading.Thread(target=_prepare_reports)
    importing.start()
    if cluster or not all(each.target.vm for each in experiments.values()):
        importing.join()        # or it would race Dask's imports, or take a real clock's CPU
    with contextlib.closing(observe(experiments, jobs, cluster)) as endings:
        for directory, seen in endings:
            importing.join()
            yield directory, _conclude(experiments[directory], seen, directory)
