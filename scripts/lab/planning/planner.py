# SPDX-License-Identifier: GPL-2.0
"""Turn a scenario's run into a plan for the agent."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Sequence

from .. import plan
from ..errors import LabError, some
from ..plan import ROCE_PAYLOAD_MAX, ROCE_WINDOW
from ..scenario.fabric import CABLE_US_PER_METRE, Fabric, Node, Port
from ..scenario.faults import QUANTA_MAX, QUANTUM_BYTES
from ..scenario.scenario import Run
from ..scenario.flow import Flow
from . import names, network, qdisc
from .site import Needs, for_programs

FIRST_TCP_PORT = 6000

SAMPLES, PORT_SAMPLES = 250, 15000


@dataclass
class Planned:
    run: Run
    plan: plan.RunPlan
    options: dict[Port, qdisc.Options]
    streams: dict[Flow, range]      # its lines in lab-roce's input
    logs: dict[Flow, str]           # of the iperf3 that receives it


def port_options(run: Run, scale: int, directory: str) -> dict[Port, qdisc.Options]:
    return {port: qdisc.options(port, run.fabric.mtu, scale, directory)
            for port in run.fabric.ports.values()}


def notes(runs: Sequence[Planned]) -> list[str]:
    """What tc and losslessctl remarked on, each once, with where."""
    places: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for planned in runs:
        for port, options in planned.options.items():
            for note in options.notes:
                titles, ports = places.setdefault(note, ({}, {}))
                titles[planned.run.name] = ports[str(port)] = None
    return [some(list(ports)) +
            (f" in run {some(list(titles))}" if len(titles) < len(runs) else "") +
            f": {note}" for note, (titles, ports) in places.items()]


def _transport(flow: Flow, fabric: Fabric, scale: int) -> list[object]:
    if flow.local_speed:
        return ["l", 1, 1e9 * scale / flow.local_speed, 0]
    return [flow.transport.stream, flow.paths, 1e9 * scale / flow.source.port.link.speed,
            plan.real_ns(fabric.round_trip(flow.source, flow.target), scale)]


def _stream(flow: Flow, index: int, lines: dict[Flow, range], fabric: Fabric, scale: int) -> str:
    """One of the connections that share a flow."""
    size = step = plan.NEVER_NS
    if flow.size:
        step = (flow.size // flow.steps + index) // flow.connections
        size = step * flow.steps
    message = min(flow.message, step)
    depth = min(ROCE_WINDOW * ROCE_PAYLOAD_MAX // message + 2, ROCE_WINDOW + 2, -(-step // message))
    if flow.local_speed:
        message, depth = step, 1
    timeout = math.ceil(math.log2(max(plan.real_ns(flow.timeout, scale) / 4096, 2)))
    return " ".join(map(str, [
        names.host_dev(flow.source), names.host_dev(flow.target), flow.dscp << 2 | plan.ECT0,
        min(timeout, 31), message, depth, size, plan.real_ns(flow.start, scale),
        plan.real_ns(flow.stop, scale), step, lines[flow.after][index] if flow.after else -1,
        lines[flow.group or flow][index], *_transport(flow, fabric, scale)]))


def _streams(run: Run, scale: int) -> tuple[list[str], dict[Flow, range]]:
    numbers, count = {}, 0
    for flow in run.flows + run.local_flows:
        if flow.writes:
            numbers[flow] = range(count, count := count + flow.connections)
    return [_stream(flow, index, numbers, run.fabric, scale)
            for flow in numbers for index in range(flow.connections)], numbers


def _in_flight_bytes(run: Run) -> int:
    return sum(min(flow.connections * ROCE_WINDOW * ROCE_PAYLOAD_MAX,
                   (flow.size or plan.NEVER_NS) // flow.steps)
               for flow in run.flows if flow.writes)


def _iperf3(flow: Flow, number: int, source_port: int, scale: int) -> list[plan.Job]:
    """The receiver reports. Both ends run until they are stopped."""
    port = (names.DCTCP_PORTS[0] if flow.transport.dctcp else FIRST_TCP_PORT) + number
    start, stop = plan.real_ns(flow.start, scale), plan.real_ns(flow.stop, scale)
    common = ["iperf3", "--port", str(port)]
    interval = min(max((stop - start) / 1e9 / 100, 0.1), 60)
    server = [*common, "--server", "--one-off", "--json", "--interval", f"{interval:.1f}"]
    client = [*common, "--client", names.address(flow.target, names.IP_NET), "--time", "0",
              "--interval", "0", "--length", "16K", "--tos", str(flow.dscp << 2),
              "--parallel", str(flow.connections), "--cport", str(source_port)]
    if flow.transport.congestion:
        client += ["--congestion", flow.transport.congestion]
    return [plan.Job(f"tcp{number}-server", flow.target.name, server, 0, stop, True, port),
            plan.Job(f"tcp{number}-client", flow.source.name, client, start, stop, False)]


def _tcp_jobs(run: Run, scale: int) -> dict[Flow, list[plan.Job]]:
    """ECMP hashes the source ports, so they are not left to chance."""
    flows, used, jobs = [flow for flow in run.flows if not flow.writes], Counter[Node](), {}
    if len(flows) >= len(names.DCTCP_PORTS):
        raise LabError(f'run "{run.name}" has {len(flows):,} TCP flows, and each needs a port; '
                       f"keep to {len(names.DCTCP_PORTS) - 1:,}")
    for number, flow in enumerate(flows, 1):
        if used[flow.source] + flow.connections > len(names.SOURCE_PORTS):
            raise LabError(f'in run "{run.name}", {flow.source.name} opens more than '
                           f"{len(names.SOURCE_PORTS):,} TCP connections; use fewer")
        jobs[flow] = _iperf3(flow, number, names.SOURCE_PORTS[used[flow.source]], scale)
        used[flow.source] += flow.connections
    return jobs


def _shortest_duration(run: Run) -> float:
    """Were the hosts' own links the only limit."""
    if run.commands or any(not flow.size for flow in run.flows):
        return run.duration
    load = Counter[tuple[Node, bool]]()
    for flow in run.flows:
        load.update({(flow.source, True): flow.size, (flow.target, False): flow.size})
    return min(run.duration, max((size / host.port.link.speed * 1e6
                                  for (host, _), size in load.items()), default=run.duration))


def _sampling(run: Run, options: dict[Port, qdisc.Options], scale: int) -> plan.Sampling:
    links = run.fabric.links
    samples = min(max(PORT_SAMPLES // len(options), SAMPLES // 5), SAMPLES)
    byte_time = 1e6 / min(link.speed for link in links)
    quiet = 16 * run.fabric.frame_bytes * byte_time + \
        2 * max(link.cable for link in links) * CABLE_US_PER_METRE + \
        2 * max(port.response for port in options.values())
    still = quiet + 1.5 * QUANTA_MAX * QUANTUM_BYTES * byte_time
    first = 6 * run.fabric.frame_bytes * byte_time
    interval = max(_shortest_duration(run) / samples, first)
    return plan.Sampling(samples, *(plan.real_ns(us, scale)
                                    for us in (first, interval, quiet, still)))


def command_log(number: int) -> str:
    return f"command{number}"


def meter_file(host: Node) -> str:
    return f"{host.name}.headers"


def _needs(run: Run, namespaced: bool) -> Needs:
    if run.commands:
        return for_programs(run.fabric, [each.node for each in run.commands], namespaced)
    tcp, peers = set[Node](), dict[Node, dict[Node, None]]()
    for flow in run.flows:
        for host, peer in (flow.source, flow.target), (flow.target, flow.source):
            if flow.writes:
                peers.setdefault(host, {})[peer] = None
            else:
                tcp.add(host)
    return Needs(inhabited=tcp, rdma=peers, commanded=(), namespaced=False, peers=peers)


def _capture_file(run: Run, port: Port) -> str:
    return f"{run.name}.{port.node.name}.{port.dev}.pcap"


def prepare(run: Run, scale: int, directory: str, namespaced: bool) -> Planned:
    """@namespaced: the kernel has Soft-RoCE in every namespace."""
    options = port_options(run, scale, directory)
    streams, stream_numbers = _streams(run, scale)

    tcp = _tcp_jobs(run, scale)
    jobs = [job for pair in tcp.values() for job in pair]
    jobs += [plan.Job(command_log(number), command.node.name, command.argv,
                      plan.real_ns(command.start, scale), plan.real_ns(command.stop, scale),
                      not command.background, foreign=True)
             for number, command in enumerate(run.commands, 1)]

    ports = run.fabric.ports
    built = network.build(run.fabric, options, scale, _needs(run, namespaced))
    return Planned(run, plan.RunPlan(
        built._replace(in_flight_bytes=_in_flight_bytes(run)),
        plan.real_ns(run.duration, scale), _sampling(run, options, scale), streams, jobs,
        [fault.planned(ports[fault.port].link.speed, scale) for fault in run.faults],
        {port: _capture_file(run, ports[port]) for port in run.captures},
        run.capture_frames,
        {str(each.node.port): meter_file(each.node) for each in run.commands if each.node.is_host}),
        options, stream_numbers,
        {flow: pair[0].name for flow, pair in tcp.items()})
