# SPDX-License-Identifier: GPL-2.0
"""Which keys a search varies, and over which values."""

from typing import Sequence

from ..analysis.observation import Observation
from ..errors import LabError, Place, some, suggest
from ..scenario import schema
from ..scenario.document import Text
from . import knobs
from .knobs import Knobs, Space
from .subject import Subject


def asked(ranges: Sequence[tuple[str, str]], subject: Subject) -> Space:
    space: dict[str, list[str]] = {}
    known = [*subject.start.params, *knobs.NAMES]
    for key, text in ranges:
        if key in space:
            raise LabError(f'"{key}" is varied twice; keep one range')
        if key not in known and key.split(".")[0] not in schema.schema()["properties"]:
            raise LabError(f'"{key}" is neither a parameter, a path nor an option that tune '
                           f"knows; {suggest(key, known)}")
        space[key] = Text.at(Place(f"--vary {key}={text}"), text).parsed(knobs.reader(key))
        for end in space[key][0], space[key][-1]:
            subject.document({key: end})
    return space


def is_ecn_answered(start: Observation) -> bool:
    """DCQCN takes a receiver that sends CNPs, and a sender that obeys them."""
    return bool(start.run.commands) or any(
        flow.transport.dctcp or
        all(knobs.plays(start.qdisc(end.port)["options"], role, flow.dscp)
            for end, role in ((flow.source, "rp"), (flow.target, "np")))
        for flow in start.run.flows)


def usual(ports: Sequence[Knobs], start: Observation) -> Space:
    speed = max(host.port.link.speed for host in start.fabric.hosts.values())
    space = {name: knobs.reader(name)(text)
             for name, text in knobs.usual_ranges(ports, speed, start.fabric.frame_bytes).items()
             if name in (knobs.ALPHA, knobs.XOFF) or is_ecn_answered(start)}
    if not space:
        raise LabError("there is nothing to tune: no switch has PFC for this traffic, and no host "
                       "answers ECN; turn one on, or name keys with --vary")
    return space


def start_values(space: Space, ports: Sequence[Knobs], subject: Subject) -> dict[str, str]:
    """Ports may differ. A path's value is not known."""
    values = {}
    for key in space:
        if key not in subject.knob_names:
            values[key] = subject.start.params.get(key, "")
        elif found := sorted({each[key].value for each in ports if key in each}):
            values[key] = some([knobs.show(key, value) for value in found])
        else:
            raise LabError(f'no port has "{key}" in use, and a way to set it; ' + suggest(
                "", [name for name in knobs.NAMES if any(name in each for each in ports)]))
    return values
