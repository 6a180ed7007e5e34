# SPDX-License-Identifier: GPL-2.0
"""How far each flow had got at each time, from the logs of lab-roce and iperf3."""

import json
import math
from collections import defaultdict
from typing import Iterable, Mapping, NamedTuple

import numpy

from ..plan import ROCE_PAYLOAD_MAX
from ..scenario.fabric import Fabric
from ..scenario.flow import Flow
from .samples import Array, slope


class Progress(NamedTuple):
    times: Array
    bytes: Array            # delivered so far
    finished: float         # infinite if it did not, or has no size
    error: str = ""

    def rate(self, start: float, stop: float) -> float:
        return slope(self.times, self.bytes, start, stop) * 1e6


def _payload(fabric: Fabric, flow: Flow) -> int:
    return min(flow.transport.payload(fabric.mtu), ROCE_PAYLOAD_MAX, flow.message)


def wire_time(fabric: Fabric, flow: Flow, size: int) -> float:
    """What that many of its bytes take on the slowest link of its way."""
    speed = min(max(port.link.speed for port in hop)
                for hop in fabric.hops(flow.source, flow.target))
    return (size + -(-size // _payload(fabric, flow)) * flow.transport.overhead) / speed * 1e6


def _last_frame(fabric: Fabric, flow: Flow) -> float:
    """A veth delivers a whole frame as it begins, and a wire only as it ends."""
    if flow.local_speed or not flow.size:
        return 0
    last_write = (flow.size // flow.steps // flow.connections - 1) % flow.message + 1
    return wire_time(fabric, flow, (last_write - 1) % _payload(fabric, flow) + 1)


def of_roce(lines: Iterable[str], streams: Mapping[Flow, range], fabric: Fabric,
            scale: int) -> dict[Flow, Progress]:
    points: dict[int, list[tuple[float, int]]] = defaultdict(list)
    remarks: dict[int, str] = defaultdict(str)
    for line in lines:
        stream, ns, count, remark = line.split(" ", 3)
        points[int(stream)].append((int(ns) / 1000 / scale, int(count)))
        remarks[int(stream)] = remark

    def of(flow: Flow) -> Progress:
        parts = [numpy.array([(flow.start, 0), *points[stream]]).T for stream in streams[flow]]
        times = numpy.unique(numpy.concatenate([part[0] for part in parts]))
        ends = [remarks[stream] for stream in streams[flow]]
        acknowledged = set(ends) == {"acknowledged"}
        return Progress(
            times, numpy.sum([numpy.interp(times, *part) for part in parts], axis=0),
            float(times[-1]) + _last_frame(fabric, flow) if acknowledged else math.inf,
            next((end.removeprefix("failed ") for end in ends if end.startswith("failed ")), ""))
    return {flow: of(flow) for flow in streams}


def of_tcp(flow: Flow, log: str, stopped: float, scale: int) -> Progress:
    """The receiver counts from its first byte, and its last interval ends when it is stopped."""
    try:
        report = json.JSONDecoder().raw_decode(log[log.index("{"):])[0]
    except ValueError:
        report = {"error": log.strip()}
    sums = [interval["sum"] for interval in report.get("intervals", [])]
    if not sums:
        return Progress(numpy.array([flow.start]), numpy.zeros(1), math.inf,
                        f"iperf3 received nothing: {report.get('error')}")
    ends = numpy.array([0, *(part["end"] for part in sums)]) * 1e6 / scale
    return Progress(ends + stopped - ends[-1], numpy.cumsum([0, *(part["bytes"] for part in sums)]),
                    math.inf)
