# SPDX-License-Identifier: GPL-2.0
"""Read a scenario's "workloads" into flows and commands."""

import shlex
from dataclasses import dataclass
from typing import Callable, NamedTuple, Sequence

from .. import units
from ..errors import Mistake
from . import patterns
from .document import Map, Text
from .fabric import Fabric, Node, select
from .flow import MULTIPATH, ROCE, Flow, Transport

COMMON_KEYS = {"type", "enabled", "start", "duration"}
FLOW_KEYS = COMMON_KEYS | patterns.KEYS | {"pattern", "dscp", "connections"}
WRITE_KEYS = FLOW_KEYS | {"size", "message", "timeout"}

CONNECTIONS, PATHS, DSCP = units.whole(1, 128), units.whole(1, 4096), units.whole(0, 63)


@dataclass
class Command:
    workload: str
    node: Node
    argv: list[str]
    start: float
    stop: float
    background: bool        # the run does not wait for it, and it may be killed

    @property
    def name(self) -> str:
        return f"{self.workload}/{self.node.name}"


def span(spec: Map, start_key: str, run_duration: float) -> tuple[float, float]:
    start = spec.read(start_key, units.time, 0.0)
    if start >= run_duration:
        raise Mistake(spec[start_key].place, f"the run is over by {spec[start_key]}; write an "
                      'earlier time, or raise the scenario\'s "duration"')
    duration = spec.read("duration", units.positive(units.time), run_duration)
    return start, min(start + duration, run_duration)


def _flows(name: str, spec: Map, fabric: Fabric, duration: float) -> list[Flow]:
    kind = str(spec["type"])
    transport = TYPES[kind].transport
    connections = spec.read("connections", CONNECTIONS, 1)
    size = spec.read("size", units.positive(units.size), 0) or None
    message = spec.read("message", units.positive(units.size), 65536)
    if message > 2**24:
        raise Mistake(spec["message"].place, f'"{spec["message"]}" is too long; write 16MB at most')
    timeout = spec.read("timeout", units.positive(units.time), 65536.0)
    start, stop = span(spec, "start", duration)
    paths = spec.read("paths", PATHS, transport.paths)

    def model(source: Node, target: Node) -> Flow:
        dscp = spec.read("dscp", DSCP, source.dscp if transport.stream else 0)
        return Flow(str(name), kind, transport, source, target, start, stop, dscp, connections,
                    size, message, timeout, paths)

    flows = patterns.flows(patterns.Wish(spec, fabric, model))
    for flow in flows:
        flow.stop = min(flow.stop, duration)
        if flow.size and flow.size // flow.steps < connections:
            raise Mistake(spec["size"].place, f"that leaves some of the {connections} connections "
                          "nothing to send; raise it")
        for host in flow.source, flow.target:
            if flow.writes and not host.rdma:
                raise Mistake(spec.place, f'{host.name} has "rdma: false"; leave that out')
    return flows


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise ValueError("a quote is not closed; close it, or write a list of words") from None


def _commands(name: str, spec: Map, fabric: Fabric, duration: float) -> list[Command]:
    words = spec.need("command", "it is what to run")
    argv = words.parsed(_split) if isinstance(words, Text) else list(map(str, words))
    if not argv:
        raise Mistake(words.place, "there is no command; write one")
    start, stop = span(spec, "start", duration)
    return [Command(str(name), fabric.nodes[node], argv, start, stop,
                    spec.read("background", units.boolean, False))
            for node in select(spec.need("node", "it is where to run"), fabric.nodes, "node")]


class Type(NamedTuple):
    keys: set[str]
    read: Callable[[str, Map, Fabric, float], Sequence[Flow | Command]]
    transport: Transport = Transport()


TYPES = {
    "roce": Type(WRITE_KEYS, _flows, ROCE),
    "multipath": Type(WRITE_KEYS | {"paths"}, _flows, MULTIPATH),
    "tcp": Type(FLOW_KEYS, _flows, Transport(congestion="cubic")),
    "dctcp": Type(FLOW_KEYS, _flows, Transport(dctcp=True)),
    "command": Type(COMMON_KEYS | {"node", "command", "background"}, _commands),
}


def read(specs: Map, fabric: Fabric,
         duration: float) -> tuple[list[Flow], list[Flow], list[Command]]:
    """The flows that cross the fabric, those that stay within a server, and the commands."""
    parts: list[Flow | Command] = []
    for name, spec in specs.items():
        kind = TYPES[spec["type"]]
        spec.refuse(set(spec) - kind.keys, f"a {spec['type']} workload")
        if spec.read("enabled", units.boolean, True):
            parts += kind.read(name, spec, fabric, duration)
    flows = [part for part in parts if isinstance(part, Flow)]
    commands = [part for part in parts if isinstance(part, Command)]
    sprayed = [flow.workload for flow in flows if flow.transport is MULTIPATH]
    if commands and sprayed:
        raise Mistake(specs[sprayed[0]].place, "the multipath transport cannot share a run with "
                      "commands; give each a run of its own")
    return ([flow for flow in flows if not flow.local_speed],
            [flow for flow in flows if flow.local_speed], commands)
