# SPDX-License-Identifier: GPL-2.0
"""What happened in a run, in sentences: where congestion began, and whom it hurt."""

import math
from typing import Iterator, NamedTuple

import networkx
import numpy

from ..errors import some
from ..scenario.fabric import Port
from ..scenario.flow import MULTIPATH, ROCE
from ..units import RATE, SHARE, SIZE, TIME
from . import metrics
from .metrics import Scope
from .observation import Observation

NOTABLY_PAUSED, NOTABLE_IMBALANCE = 0.05, 1.25
LISTED_SHARES = 2

# A queue passes pauses on if it was itself paused for this share of the time that they lasted.
HELD_BACK = 0.2

DROP_CAUSES = {"shared": "a lossy buffer was full", "headroom": "headroom overflowed",
               "limit": "a class was at its limit", "wred": "by WRED",
               "watchdog": "by the watchdog", "reset": "queued when a link went down",
               "mtu": "longer than the link's MTU", "link": "at random, by the link"}


class Origin(NamedTuple):
    port: Port
    time: float
    injected: bool = False
    circular: bool = False      # its queue waited for others that waited for it


def _first_sample(seen: Observation, port: Port, column: str) -> int:
    return int(numpy.argmax(seen.series(port, column) > 0))


def _origin_of_pauses(seen: Observation) -> Origin | None:
    """
    From the port that was paused first, follow the queues downstream, to one that
    was not itself held back. In a deadlock there is none, and the first will do.
    """
    paused = {port: float(seen.series(port, "pause_rx")[-1]) for port in seen.ports}
    if not any(paused.values()):
        return None
    injected = {fault.port: fault.start for fault in reversed(seen.run.faults)
                if fault.action != "link-down"}

    def precedence(port: Port) -> tuple[int, float]:
        sample = _first_sample(seen, port, "pause_rx")
        return sample, -float(seen.series(port, "pause_rx")[sample])

    port = min(filter(paused.get, paused), key=precedence)
    chain: dict[Port, Origin] = {}
    while port not in chain:
        time = metrics.first_pause(seen, Scope([port.peer]))
        start = injected.get(str(port.peer), math.inf)
        if start <= seen.samples.times[_first_sample(seen, port, "pause_rx")]:
            return Origin(port.peer, start, injected=True)
        if port.peer.node.is_host:
            return Origin(port.peer, time, injected=True)
        queue = max(port.peer.node.ports.values(),
                    key=lambda each: float(seen.series(each, "backlog").sum()))
        chain[port] = Origin(queue, min(time, metrics.first_mark(seen, Scope([queue]))))
        if paused[queue] < HELD_BACK * paused[port]:
            return chain[port]
        port = queue
    return next(iter(chain.values()))._replace(circular=True)


def origin(seen: Observation) -> Origin | None:
    if found := _origin_of_pauses(seen):
        return found
    ports = [port for port in seen.ports if not port.node.is_host]
    dropping = {port.node for port in ports if set(seen.drops(port)) - {"link", "mtu"}}
    if not dropping and not metrics.marks(seen, Scope(ports)):
        return None
    port = max(ports, key=lambda port: (port.node in dropping,
                                        metrics.peak_queue(seen, Scope([port]))))
    depth = seen.series(port, "backlog")
    return Origin(port, min(metrics.first_mark(seen, Scope([port])),
                            float(seen.samples.times[numpy.argmax(depth >= depth.max() / 2)])))


def deadlock(seen: Observation) -> list[Port]:
    """A circle of ports that were left paused, each until the next one sends."""
    blocked = [port for port in seen.ports if seen.qdisc(port)["qlen"] and
               any(each["paused"] for each in seen.qdisc(port)["priorities"])]
    waiting = set(blocked)
    graph = networkx.DiGraph([(port, after) for port in blocked
                              for after in port.peer.node.ports.values() if after in waiting])
    try:
        return [port for port, _ in networkx.find_cycle(graph)]
    except networkx.NetworkXNoCycle:
        return []


def _bottlenecks(seen: Observation, source: Origin) -> set[Port]:
    """The origin, and every other port that kept a queue although it was free to send."""
    first = source.port.peer if source.injected else source.port
    depth = metrics.mean_queue(seen, Scope([first]))
    return {first} | {port for port in seen.ports if not port.node.is_host and
                      metrics.paused(seen, Scope([port])) < NOTABLY_PAUSED and
                      metrics.mean_queue(seen, Scope([port])) >
                      max(depth / 10, 8 * seen.fabric.frame_bytes)}


def victims(seen: Observation, source: Origin) -> list[str]:
    """Flows that were paused although they cannot have crossed a bottleneck."""
    if source.circular:
        return []
    bottlenecks, found = _bottlenecks(seen, source), []
    for flow in seen.run.flows:
        priority = seen.qdisc(flow.source.port)["options"]["dscp_prio"][flow.dscp]
        if not any(bottlenecks & hop for hop in seen.fabric.hops(flow.source, flow.target)) and \
                metrics.paused(seen, Scope([flow.source.port], [priority])) >= NOTABLY_PAUSED:
            found.append(flow.name)
    return found


def _congestion(seen: Observation, source: Origin) -> Iterator[str]:
    when = TIME.show(source.time)
    if source.injected:
        yield f"The pauses began at {source.port}, which was made to send them from {when}."
    else:
        peak = SIZE.show(metrics.peak_queue(seen, Scope([source.port])))
        yield f"Congestion began at {source.port}, towards {source.port.peer.node.name}, " \
            f"by {when}; its queue reached {peak}."
    shares = {port: metrics.paused(seen, Scope([port])) for port in seen.ports}
    if paused := sorted((port for port in shares if shares[port] >= NOTABLY_PAUSED),
                        key=lambda port: -shares[port]):
        yield "Paused, by share of the time: " + \
            some([f"{port} {SHARE.show(shares[port], 2)}" for port in paused]) + "."
    if names := victims(seen, source):
        rates = {flow.name: metrics.rate(seen, Scope(flows=[flow])) for flow in seen.run.flows}
        yield "Victims, paused for congestion that is not on their path: " + \
            some([f"{name} ({RATE.show(rates[name])})" for name in names]) + "."


def _order(seen: Observation) -> Iterator[str]:
    mark, pause = (first(seen, Scope(seen.ports))
                   for first in (metrics.first_mark, metrics.first_pause))
    if math.isinf(pause) and math.isinf(mark):
        return
    if math.isinf(pause):
        yield f"ECN marked packets by {TIME.show(mark)}, and PFC never acted."
    elif math.isinf(mark):
        yield f"PFC acted by {TIME.show(pause)}, and ECN marked nothing."
    elif mark == pause:
        yield f"ECN and PFC both acted within the sample that ends at {TIME.show(mark)}."
    else:
        yield f"{'ECN acted before PFC' if mark < pause else 'PFC acted before ECN'}: the first " \
            f"mark by {TIME.show(mark)}, the first pause by {TIME.show(pause)}."


def _unanswered(seen: Observation) -> Iterator[str]:
    everything = Scope(seen.ports)
    if metrics.marks(seen, everything) and not metrics.cnps(seen, everything) and \
            any(flow.transport is ROCE for flow in seen.run.flows):
        yield "No host sent a CNP, so the marks slowed no RoCE flow; that takes dcqcn."


def _losses(seen: Observation) -> Iterator[str]:
    causes: dict[str, list[str]] = {}
    for port in seen.ports:
        for cause, count in seen.drops(port).items():
            causes.setdefault(DROP_CAUSES.get(cause, cause), []).append(f"{count} at {port}")
    for cause, places in causes.items():
        yield f"Dropped ({cause}): {some(places)}.".replace(" more.", " more ports.")
    if storming := [port for port in seen.ports if metrics.storms(seen, Scope([port]))]:
        yield f"The watchdog fired on {some(storming)}."
    if failed := [f"{flow.name} ({progress.error})" for flow, progress in seen.progress.items()
                  if progress.error]:
        yield f"Gave up: {some(failed)}."


def _collisions(seen: Observation) -> Iterator[str]:
    uneven = []
    for choice in metrics.choices(seen, Scope(seen.ports)):
        if choice.imbalance >= NOTABLE_IMBALANCE:
            shares = [f"{port.name} {load / sum(choice.loads):.0%}"
                      for port, load in zip(choice.ports, choice.loads)]
            if len(shares) > LISTED_SHARES:
                shares = [f"{shares[numpy.argmax(choice.loads)]}, the most of {len(shares)}"]
            uneven.append(f"{choice.ports[0].node.name} ({', '.join(shares)})")
    if uneven and not seen.balances:
        yield f"Flows collided in ECMP, at {some(uneven)}."


def _spreading(seen: Observation) -> Iterator[str]:
    """What was done about ECMP's collisions, and what came of it."""
    everything = Scope(seen.ports)
    if seen.fabric.scheduled:
        yield "The fabric is scheduled: no flow has a path of its own to collide on, and each " \
            "waits only for its egress port and its leaf's uplinks together."
    if seen.balances:
        yield "The switches chose their uplinks by load, and moved a flow " \
            f"{metrics.reassigned(seen, everything):,} times. They cannot see the load " \
            "further on, where flows may still meet."
        if (gaps := metrics.gaps(seen, everything)) and not metrics.lost(seen, everything):
            yield f"That reordered packets. Soft-RoCE took it for a loss {gaps:,} times, and " \
                "each time sent everything again from the gap."
    if any(flow.transport is MULTIPATH for flow in seen.run.flows):
        yield "The multipath transport sprayed each flow over all paths, took " \
            f"{seen.reordered:,} packets out of order, and sent {seen.resent:,} again."
    if count := metrics.trimmed(seen, everything):
        yield f"Of the dropped packets, {count:,} were trimmed, so that their heads went on."


def findings(seen: Observation) -> list[str]:
    found = []
    if circle := deadlock(seen):
        found.append("Deadlock: " + " → ".join(map(str, [*circle, circle[0]])) +
                     " wait for each other.")
    if source := origin(seen):
        found += _congestion(seen, source)
    found = [*found, *_order(seen), *_unanswered(seen), *_losses(seen), *_collisions(seen)]
    return [*(found or ["Nothing was congested."]), *_spreading(seen)]
