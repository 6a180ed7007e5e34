# SPDX-License-Identifier: GPL-2.0
"""The multipath transport, collectives and lossy links, on the engine."""

import pytest

from helpers import in_vm, tshark

pytestmark = pytest.mark.slow

LEAF_SPINE = "leaf-spine: {leaves: 2, spines: 4, hosts-per-leaf: 4}"
LOSSY = "defaults: {qdisc: pfc off}"
TRIMS = "kinds: {switch: {qdisc: class 3 limit 100k trim 64 dscp 48 ecn min 20k max 80k}}"


def run(tmp_path, topology, workload, more=""):
    (tmp_path / "lab.yaml").write_text(f"topology: {{{topology}}}\nduration: 3ms\n"
                                       f"workloads: {{w: {{{workload}}}}}\n{more}")
    outcome = in_vm(tmp_path.name, "run", f"{tmp_path}/lab.yaml")
    assert outcome.result["verdict"] == "pass", outcome.output
    return outcome


def test_trimming_is_answered_at_once(tmp_path):
    outcome = run(tmp_path, f"star: {{hosts: 9}}, {LOSSY}, {TRIMS}",
                  "type: multipath, from: h2..h9, to: h1, size: 512k",
                  'capture: {ports: ["h1:eth0"]}\n'
                  "runs: {control: {set: {topology.kinds.switch.qdisc: class 3 limit 100k noecn}}}")
    main, control = outcome.metrics(), outcome.metrics("control")
    heads = tshark(f"{outcome.directory}/main.h1.eth0.pcap", "frame.len == 64")
    assert len(heads) == main["trimmed"] == main["lost"] == main["resent"] > 0
    assert (main["unfinished"], control["unfinished"], control["trimmed"]) == (0, 0, 0)
    assert main["rate"] > 0.93 * 1.25e10
    assert control["completion"] > main["completion"] and control["lost"]


def test_a_pulled_link_stops_no_multipath_flow(tmp_path):
    """leaf1 goes on sending to spine1, which has no other way."""
    outcome = run(tmp_path, f"{LEAF_SPINE}, {LOSSY}, {TRIMS}",
                  "type: multipath, pattern: pairs, from: h1..h4, to: h5..h8, size: 2m",
                  'faults: [{at: 50us, port: "spine1:swp2", action: link-down}]\n'
                  "runs: {roce: {set: {workloads.w.type: roce, workloads.w.connections: 4}}}")
    main = outcome.metrics()
    assert main["unfinished"] == 0 and main["lost"] and main["resent"]
    # 50 us on four links and the rest on three would take 212 us.
    assert main["completion"] < 1.5 * 212
    assert outcome.metrics("roce")["unfinished"] > 0


def test_congestion_begins_at_a_switch_that_dropped(tmp_path):
    """leaf1 has the deeper queue, and room for it."""
    shallow = "nodes: {leaf2: {qdisc: class 3 limit 50k}}"
    outcome = run(tmp_path, f"{LEAF_SPINE}, {LOSSY}, {shallow}",
                  "type: roce, from: h2..h3, to: h1, size: 256k}, "
                  "other: {type: roce, from: h6..h7, to: h5, size: 256k")
    main = outcome.result["runs"]["main"]
    assert main["ports"]["leaf1:swp1"]["peak_queue"] > main["ports"]["leaf2:swp1"]["peak_queue"]
    assert main["origin"]["port"] == "leaf2:swp1"


def test_a_lossy_link_loses_the_same_frames_each_time(tmp_path):
    outcome = run(tmp_path, 'star: {hosts: 2}, links: [{endpoints: ["h1:eth0", "sw:swp1"], '
                  "loss: 5%}]", "type: multipath, from: h2, to: h1, size: 4m",
                  "runs: {again: {}, other: {set: {topology.seed: 2}}}")
    main = outcome.result["runs"]["main"]
    assert main["metrics"]["lost"] == main["metrics"]["drops"]
    assert main["metrics"]["lost"] / main["wire"]["sent"] == pytest.approx(0.05, abs=0.015)
    assert (main["metrics"]["unfinished"], main["origin"]) == (0, None)
    assert outcome.metrics("again") == main["metrics"] != outcome.metrics("other")


def test_tcp_takes_the_same_paths_each_time(tmp_path):
    outcome = run(tmp_path, LEAF_SPINE, "type: tcp, pattern: pairs, from: h1..h4, to: h5..h8, "
                  "connections: 2, duration: 300us", "scale: 5000\nruns: {again: {}}")
    assert outcome.metrics("again") == outcome.metrics()
    assert outcome.metrics()["rate"] > 1e10


@pytest.mark.parametrize("workload", [
    "type: roce, pattern: all-gather, size: 1m", "type: multipath, pattern: all-reduce, size: 1m",
    "type: roce, pattern: all-to-all, size: 128k"])
def test_bus_bandwidth_is_that_of_a_link(tmp_path, workload):
    outcome = run(tmp_path, "star: {hosts: 4}", f"{workload}, iterations: 2",
                  "expect: {It is fast: busbw > 11 GB/s}")
    assert outcome.metrics()["busbw"] == pytest.approx(1.25e10 * 4096 / 4178, rel=0.05)
    rows = outcome.output.split("figures are at full speed\n\n")[1].splitlines()
    assert rows[1].startswith("bus bandwidth") and "goodput" not in outcome.output


def test_rails_add_up(tmp_path):
    outcome = run(tmp_path, "rail-optimised: {servers: 2, rails: 4, spines: 1, gpu-link: 3600gbit}",
                  "type: roce, pattern: all-gather, size: 4m")
    assert outcome.metrics()["busbw"] == pytest.approx(4 * 1.25e10 * 4096 / 4178, rel=0.1)
    assert outcome.result["runs"]["main"]["ports"]["spine1:swp1"]["device"]["tx_packets"] == 0


def test_slowdown_grows_with_the_load(tmp_path):
    outcome = run(tmp_path, "star: {hosts: 4}",
                  "type: roce, pattern: random, sizes: storage, load: 80%, duration: 150us",
                  "runs: {idle: {set: {workloads.w.load: 1%, workloads.w.duration: 2ms}}}")
    main = outcome.result["runs"]["main"]
    assert outcome.metrics("idle")["slowdown_p50"] < 1.1 < main["metrics"]["slowdown_p50"]
    assert all(flow["rate"] < 1.25e10 for flow in outcome.result["runs"]["idle"]["flows"])
    assert main["metrics"]["completion_p50"] < main["metrics"]["completion_p99"]
    assert sum(group["flows"] for group in main["slowdowns"]) == len(main["flows"])
    assert "median slowdown" in outcome.output


def test_a_scheduled_fabric_keeps_to_its_uplinks(tmp_path):
    outcome = run(tmp_path, "forwarding: scheduled, leaf-spine: "
                  "{leaves: 2, spines: 3, hosts-per-leaf: 4}",
                  "type: roce, pattern: pairs, from: h1..h4, to: h5..h8, size: 1m")
    for flow in outcome.result["runs"]["main"]["flows"]:
        assert flow["rate"] == pytest.approx(0.75 * 1.25e10 * 4096 / 4178, rel=0.02)
    assert (outcome.metrics()["lost"], outcome.metrics()["gaps"]) == (0, 0)
