# SPDX-License-Identifier: GPL-2.0
"""result.json. Keys are only ever added; Documentation/lab-results.md lists them."""

import heapq
import math
import shlex
from typing import Any, Mapping, Sequence

import numpy

from .. import plan
from ..planning import planner, scaling
from ..planning.target import Target
from ..scenario.fabric import Port
from ..scenario.scenario import CONTROL, Scenario
from ..scenario.flow import Flow
from . import diagnosis, metrics, validity
from .expect import Expectation
from .metrics import METRICS, Scope
from .observation import Observation
from .samples import Array

VERSION = 1
Json = dict[str, Any]

WRONG_DATA = "the receiver holds wrong data"    # in lab-roce's words
FEWEST_RATES, MOST_RATES, FRAMES_PER_RATE = 10, 80, 30
SIZE_GROUPS, FLOWS_PER_GROUP = 20, 10

# Past the first number of ports, a run keeps the details of only the second.
LARGE_FABRIC, DETAILED_PORTS = 512, 64

PORT_METRICS = ["pauses", "paused", "marks", "storms", "peak_queue", "headroom_used", "utilisation"]


def plain(value: Any) -> Any:
    """JSON has neither NaN nor infinity."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, numpy.ndarray)):
        return [plain(item) for item in value]
    if isinstance(value, (float, numpy.floating)):
        if not math.isfinite(value):
            return None
        return int(value) if float(value).is_integer() else round(float(value), 6)
    return value


def is_large(run: plan.RunPlan) -> bool:
    return len(run.network.ports) > LARGE_FABRIC


def _shares(seen: Observation, totals: Array) -> Array:
    spans = numpy.maximum(numpy.diff(seen.samples.times, prepend=0), 1e-9)
    shares: Array = numpy.clip(numpy.diff(totals, prepend=0) / spans, 0, 1)
    return shares.round(3)


def _series(seen: Observation, port: Port, wanted: bool) -> Json:
    found: Json = {"queue": {}, "buffer": {}, "xoff": {}, "paused": {}}
    for index in seen.samples.used(str(port)) if wanted else []:
        if (depth := seen.series(port, "backlog", [index])).any():
            found["queue"][str(index)] = depth
        if (used := seen.series(port, "used", [index])).any():
            xoff = seen.series(port, "xoff", [index])
            found["buffer"][str(index)] = used
            found["xoff"][str(index)] = numpy.where(xoff > 0, xoff, math.nan)
        if (paused := seen.series(port, "pause_rx", [index])).any():
            found["paused"][str(index)] = _shares(seen, paused)
    return found


def _ports(seen: Observation, source: diagnosis.Origin | None) -> Json:
    figures: dict[Port, Json] = {
        port: {**{name: METRICS[name].measure(seen, Scope([port])) for name in PORT_METRICS},
               "drops": seen.drops(port)} for port in seen.ports}

    def interest(port: Port) -> tuple[bool, int, int, float]:
        return (bool(source and source.port is port), sum(figures[port]["drops"].values()),
                figures[port]["storms"], figures[port]["paused"])

    def fullest_buffer(port: Port) -> float:
        return float(seen.series(port, "used").max())

    detailed = set(seen.ports)
    if is_large(seen.planned.plan):
        switches = [port for port in seen.ports if not port.node.is_host]
        detailed = {*heapq.nlargest(DETAILED_PORTS // 2, seen.ports, interest),
                    *heapq.nlargest(DETAILED_PORTS // 4, switches, fullest_buffer),
                    *heapq.nlargest(DETAILED_PORTS // 4, switches,
                                    lambda port: float(figures[port]["peak_queue"]))}
    return {str(port): {**figures[port], "series": _series(seen, port, port in detailed),
                        **seen.port_counters[str(port)],
                        **({} if port in detailed else {"qdisc": None})} for port in seen.ports}


def _rate_times(seen: Observation) -> Array:
    """Shorter spans would show single frames, and not a rate."""
    typical = numpy.median([each.bytes[-1] for each in seen.progress.values()] or [0])
    spans = numpy.clip(typical / seen.fabric.mtu / FRAMES_PER_RATE, FEWEST_RATES, MOST_RATES)
    return numpy.linspace(0, seen.end, 1 + int(spans))


def _flow(seen: Observation, flow: Flow, edges: Array) -> Json:
    progress, scope = seen.progress[flow], Scope(flows=[flow])
    delivered = numpy.interp(edges, progress.times, progress.bytes)
    return {"name": flow.name, "workload": flow.workload, "type": flow.type,
            "from": flow.source.name, "to": flow.target.name, "size": flow.size,
            "bytes": int(progress.bytes[-1]), "rate": metrics.rate(seen, scope),
            "completion": metrics.completion(seen, scope), "error": progress.error or None,
            "rates": (numpy.diff(delivered) / numpy.diff(edges) * 1e6).round()}


def _slowdowns(seen: Observation) -> list[Json]:
    """By size, in groups of equal count; none unless there are flows of many sizes."""
    flows = sorted(metrics.independent(seen.run.flows), key=lambda flow: flow.size or 0)
    count = min(len({flow.size for flow in flows}) // FLOWS_PER_GROUP, SIZE_GROUPS)
    groups = [flows[n * len(flows) // count:(n + 1) * len(flows) // count] for n in range(count)]
    return [{"largest": group[-1].size, "flows": len(group), **{
        f"p{percent}": metrics.percentile([metrics.slowdown(seen, flow) for flow in group], percent)
        for percent in (50, 95, 99)}} for group in groups]


def _step(step: plan.Step) -> list[str]:
    if step.program == "sysctl":
        prefix = f"ip netns exec {step.netns} " if step.netns else ""
        return [f"{prefix}sysctl -w {'-e ' if line.startswith('-') else ''}"
                f"{shlex.quote(line.removeprefix('-'))}" for line in step.lines]
    return [f"{step.program}{f' -n {step.netns}' if step.netns else ''} {line}"
            for line in step.lines]


def applied(run: plan.RunPlan) -> list[str]:
    return [shlex.join(["modprobe", "-a", *run.network.modules]),
            *(line for step in run.network.steps for line in _step(step)),
            *(f"ip rule add {rule}" for rule in run.network.rules),
            *(shlex.join(["ip", "netns", "exec", run.network.nodes[job.node].netns, *job.argv])
              for job in run.jobs)]


def _run(seen: Observation) -> Json:
    run, source = seen.run, diagnosis.origin(seen)
    edges = _rate_times(seen)
    return {
        "title": run.title, "duration": seen.end, "warmup": seen.warmup,
        "metrics": {name: metric.measure(seen, metric.whole(run))
                    for name, metric in METRICS.items() if name != "share"},
        "findings": diagnosis.findings(seen),
        "origin": source and {"port": str(source.port), "time": source.time,
                              "injected": source.injected},
        "victims": diagnosis.victims(seen, source) if source else [],
        "deadlock": list(map(str, diagnosis.deadlock(seen))),
        "wire": {"sent": seen.sent, "received": seen.received},
        "machine": {"cpu_load": validity.cpu_load(seen), "memory": seen.seen["memory"],
                    "setup_seconds": seen.seen["setup"]["seconds"],
                    "setup_memory": seen.seen["setup"]["memory"]},
        "nodes": {name: {"kind": "host" if node.is_host else "switch",
                         "rdma": seen.seen["rdma"].get(name)}
                  for name, node in run.fabric.nodes.items()},
        "links": [{"endpoints": list(map(str, link.ends)), "speed": link.speed,
                   "cable": link.cable, "type": link.type} for link in run.fabric.links],
        "faults": [fault._asdict() for fault in run.faults],
        "times": seen.samples.times, "ports": _ports(seen, source),
        "rate_times": edges, "flows": [_flow(seen, flow, edges) for flow in run.flows],
        "slowdowns": _slowdowns(seen),
        "commands": seen.commands, "spinning": seen.seen["spinning"],
        "captures": seen.planned.plan.captures,
        "summarised": is_large(seen.planned.plan),
        "applied": [] if is_large(seen.planned.plan) else applied(seen.planned.plan),
    }


def _notes(seen: Mapping[str, Observation], expectations: Sequence[Expectation]) -> list[str]:
    notes = planner.notes([run.planned for run in seen.values()])
    if any(run.warmup for run in seen.values()):
        notes.append("Rates, shares and averages leave out the warm-up; counts and peaks do not.")
    if any(run.warmup != run.run.warmup for run in seen.values()):
        notes.append("A run ended within its warm-up, so all of it counts.")
    notes += [f'Run "{name}": {command.name} had not ended when its time was up.'
              for name, run in seen.items()
              for command, outcome in zip(run.run.commands, run.commands)
              if outcome["status"] is None and not command.background and not run.seen["spinning"]]
    if any(fault.action == "link-down" for run in seen.values() for fault in run.run.faults):
        notes.append("A link that goes down loses packets that no qdisc counts, so losses outside "
                     "the model cannot be told from those.")
    if not expectations:
        notes.append('Nothing is expected, so the run cannot fail; add "expect".')
    if CONTROL not in seen:
        notes.append(f'No run is named "{CONTROL}", so nothing shows that this load can do harm.')
    if any(not run.seen["seeded"] and any(len(ports) > 1 for ports in run.fabric.routes.values())
           for run in seen.values()):
        notes.append("This kernel has no seed for ECMP, so the flows' paths differ at every boot.")
    return notes


def _invalid(scenario: Scenario, seen: Mapping[str, Observation], target: Target) -> Json:
    first = next(iter(seen.values()))
    doubts = [{"run": name, "cause": doubt.cause, "text": f'Run "{name}": {doubt.text}.'}
              for name, run in seen.items() for doubt in validity.doubts(run)]
    if not doubts:
        return {"invalid": [], "suggested_scale": None}
    automatic = target.automatic_scale(scenario)
    if not any(doubt["cause"] in (validity.CPU_BOUND, validity.OUTSIDE_LOSS) for doubt in doubts):
        return {"invalid": doubts, "suggested_scale": first.scale}
    return {"invalid": doubts, "suggested_scale": max(automatic, scaling.at_least(4 * first.scale))}


def _verdict(result: Json) -> tuple[str, list[str]]:
    if result["invalid"]:
        scale = result["suggested_scale"]
        advice = f"Try --scale {scale}." if scale != result["scale"] else \
            f"The machine kept up, so a scale of {scale} works."
        return "invalid", [*(doubt["text"] for doubt in result["invalid"]), advice]
    failures = [f"{each['title']}: {each['detail']}." for each in result["expectations"]
                if not each["holds"]]
    failures += [f'Run "{name}": {command["name"]} ended with status {command["status"]}.'
                 for name, run in result["runs"].items() for command in run["commands"]
                 if command["status"]]
    failures += [f'Run "{name}" was ended, as a command kept the CPU busy and no packet moved; '
                 "it may be waiting for a peer that is not there."
                 for name, run in result["runs"].items() if run["spinning"]]
    # Giving up is what a fabric can do to a QP, and for an expectation to judge.
    failures += [f'Run "{name}": {flow["name"]}: {flow["error"]}.'
                 for name, run in result["runs"].items() for flow in run["flows"]
                 if flow["error"] == WRONG_DATA]
    if failures:
        return "fail", failures
    return "pass", [f"{each['title']}: {each['detail']}." for each in result["expectations"]]


def judge(scenario: Scenario, expectations: Sequence[Expectation],
          seen: Mapping[str, Observation], target: Target) -> Json:
    first = next(iter(seen.values()))
    result = {
        "version": VERSION, "verdict": "", "reasons": [], "name": scenario.name,
        "description": scenario.description, "params": scenario.params, "scale": first.scale,
        "counted_time": first.seen["counted"], "kernel": first.seen["kernel"],
        **_invalid(scenario, seen, target), "notes": _notes(seen, expectations),
        "expectations": [each.judge(seen) for each in expectations],
        "runs": {name: _run(run) for name, run in seen.items()},
    }
    result["verdict"], result["reasons"] = _verdict(result)
    return dict(plain(result))
