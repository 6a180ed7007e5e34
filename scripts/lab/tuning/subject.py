# SPDX-License-Identifier: GPL-2.0
"""What is tuned: a scenario, and its variants with other values."""

import os
from typing import Collection, NamedTuple, Sequence

from ..analysis.observation import Observation
from ..plan import ROCE_DSCP
from ..planning import planner
from ..running import owned
from ..scenario import scenario
from ..scenario.document import Map
from ..scenario.fabric import Port
from ..scenario.scenario import CONTROL, MAIN, Scenario
from . import knobs, overlay
from .knobs import Knobs, Values

BEST = "best.yaml"


class Variant(NamedTuple):
    scenario: Scenario
    findings: list[str]     # what check or tc has against its settings


def _tuned_runs(start: Scenario) -> list[str]:
    """The control, and a run that gives a port other options, are there for comparison."""
    ports = start.runs[MAIN].fabric.ports
    return [name for name, run in start.runs.items() if name != CONTROL and all(
        port.qdisc == ports[label].qdisc for label, port in run.fabric.ports.items()
        if label in ports)]


class Subject:
    def __init__(self, root: Map, path: str, settings: Sequence[scenario.Setting],
                 varied: Collection[str]) -> None:
        """A key that is @varied by name is the parameter, if there is one, and not the knob."""
        self.path, self.start = path, scenario.read(root, path, settings)
        self.root = scenario.bake_settings(root, settings)
        self.tuned = _tuned_runs(self.start)
        self.knob_names = [name for name in knobs.NAMES
                           if name not in varied or name not in self.start.params]
        self.knobs: dict[Port, Knobs] = {}

    def find_knobs(self, start: Observation) -> list[Knobs]:
        """Of each port. A knob's value has an effect only after this."""
        dscp = next((flow.dscp for flow in start.run.flows
                     if flow.writes or flow.transport.dctcp), ROCE_DSCP)
        self.knobs = {port: knobs.of_port(start.qdisc(port)["options"], port.node.is_host, dscp,
                                          start.scale) for port in start.ports}
        return list(self.knobs.values())

    def document(self, values: Values) -> Map:
        settings = [scenario.setting(key, value, "--vary") for key, value in values.items()
                    if key not in self.knob_names]
        if settings:
            scenario.read(self.root, self.path, settings)       # which names what is wrong
        root = scenario.bake_settings(self.root, settings)
        turned = {key: value for key, value in values.items() if key in self.knob_names}
        overlay.add_words(root, {port: knobs.words(each, turned)
                                 for port, each in self.knobs.items()},
                          [name for name in self.start.runs if name not in self.tuned])
        return root

    def variant(self, values: Values) -> Variant:
        """Without values it is the start. Values that are not possible raise a LabError."""
        loaded = scenario.read(self.document(values), self.path)
        notes = (note for name in self.tuned for options in
                 planner.port_options(loaded.runs[name], 1, loaded.directory).values()
                 for note in options.notes)
        return Variant(loaded, list(dict.fromkeys(notes)))

    def rehearsal(self, values: Values) -> Variant | None:
        """A further scenario, whose expectations the winner has to keep."""
        return None

    def notes(self, values: Values) -> list[str]:
        """For the user, who is about to put the values to use."""
        return self.variant(values).findings

    def write(self, values: Values, directory: str) -> list[str]:
        """best.yaml, and any files that put the values on devices. Gives the latter's names."""
        self.write_scenario(values, directory, self.start.directory)
        return owned.write_changes(directory, {})

    def write_scenario(self, values: Values, directory: str, imports: str) -> None:
        root = {"name": self.start.name.replace("${", "$${"), **self.document(values)}
        beside = os.path.relpath(os.path.realpath(imports), os.path.realpath(directory))
        owned.save(directory, BEST, overlay.text(root, beside))
