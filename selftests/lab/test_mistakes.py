# SPDX-License-Identifier: GPL-2.0
"""A mistake gets its line, its key and a suggestion."""

import pathlib

import pytest

from lab.errors import Mistake
from conftest import Prepare
from helpers import lab

GOOD = """\
version: 1
params:
  xoff: 200k
topology:
  speed: 100gbit
  defaults:
    kind: host
    qdisc: pfc 3
  nodes:
    h1:
    h2:
    sw:
      kind: switch
      qdisc: buffer 3 xoff ${xoff}
  links:
    - endpoints: ["h1:eth0", "sw:swp1"]
    - endpoints: ["h2:eth0", "sw:swp2"]
      cable: 100m
duration: 1ms
workloads:
  write:
    type: roce
    from: h1
    to: h2
    size: 1MB
faults:
  - {at: 10us, port: "h2:eth0", action: pause}
runs:
  control:
    set: {xoff: 100k}
expect:
  lossless: lost == 0
"""

QDISC, SIZE, CHECK = "topology.nodes.sw.qdisc", "workloads.write.size", "expect.lossless"

# What is replaced, by what; and the line, key and words of the answer.
MISTAKES = {
    "title": ("version", "Two hosts\nversion", 2, "", '"Two hosts" has no ":"; add it, or put #'),
    "range": ("from: h1", "from: h1-h2", 23, "workloads.write.from", 'range as "h1..h2"'),
    "top_key": ("workloads:", "workload:", 20, "workload", 'did you mean "workloads"?'),
    "required_key": ("topology:", "topolgy:", 4, "topolgy", 'did you mean "topology"?'),
    "nested_key": ("cable:", "cabel:", 18, "topology.links.1.cabel", 'did you mean "cable"?'),
    "choice": ("type: roce", "type: RoCE", 22, "workloads.write.type", 'did you mean "roce"?'),
    "no_value": ("speed: 100gbit", "speed:", 5, "topology.speed", "has no value"),
    "shape": ("speed: 100gbit", "speed: [1]", 5, "topology.speed", "takes one value, not a list"),
    "twice": ("    h2:\n", "    h1:\n", 11, "topology.nodes.h1", "also on line 10"),
    "container": ("kind: switch", "image: frr", 13, "topology.nodes.sw.image", "not containers"),
    "version": ("version: 1", "version: 2", 1, "version", "newer release"),
    "bits_or_bytes": ("100gbit", "100Gbps", 5, "topology.speed", "write 100gbit"),
    "no_unit": ("duration: 1ms", "duration: 1", 19, "duration", "write 1us or 1ms"),
    "comma": ("size: 1MB", "size: 1,5MB", 25, SIZE, '"1,5MB" is not a size'),
    "zero": ("size: 1MB", "size: 0", 25, SIZE, "more than 0"),
    "parameter": ("${xoff}", "${xof}", 14, QDISC, 'did you mean "xoff"?'),
    "qdisc_word": ("buffer 3 xoff", "buffer 3 xof", 14, QDISC, 'did you mean "xoff"?'),
    "qdisc_value": ("pfc 3", "dscp-prio 106:3", 8, "topology.defaults.qdisc", "DSCP 26"),
    "qdisc_rule": ("${xoff}", "40k xon 60k", 14, QDISC, "sw:swp1: buffer 3: xon exceeds xoff"),
    "qdisc_speed": ("${xoff}", "1m speed 25gbit", 14, QDISC, "its link's is 100 Gbit/s"),
    "qdisc_shell": ("${xoff}", "1m; reboot", 14, QDISC, '"1m;"'),
    "host_pool": ("pfc 3", "pool 7", 8, "topology.defaults.qdisc", 'leave "pool" out'),
    "node": ('"sw:swp2"', '"ws:swp2"', 17, "topology.links.1.endpoints.1", "choose from: h1"),
    "endpoint": ('"sw:swp2"', "sw", 17, "topology.links.1.endpoints.1", "write NODE:PORT"),
    "port_twice": ("sw:swp2", "sw:swp1", 17, "topology.links.1.endpoints.1", "on line 16"),
    "port_name": ("sw:swp2", "sw:$(id)", 17, "topology.links.1.endpoints.1", "cannot name a port"),
    "node_name": ("    h2:\n", "    h2:\n    ../x:\n", 12, "topology.nodes.../x", "write a letter"),
    "unlinked": ("    h2:\n", "    h2:\n    h3:\n", 12, "topology.nodes.h3", "has no link"),
    "host": ("to: h2", "to: H2", 24, "workloads.write.to", 'did you mean "h2"?'),
    "to_itself": ("to: h2", "to: h1", 21, "workloads.write", "send to itself"),
    "foreign_key": ("type: roce", "type: tcp", 25, SIZE, 'takes no "size"'),
    "no_duration": ("duration: 1ms\n", "", 1, "", '"duration" is missing'),
    "fault_port": ('"h2:eth0", action', '"h2:eth1", action', 27, "faults.0.port", '"h2:eth0"?'),
    "fault_late": ("at: 10us", "at: 2ms", 27, "faults.0.at", "the run is over"),
    "fault_key": ("pause}", "pause, duration: 1us}", 27, "faults.0.duration", "pause takes no"),
    "run_setting": ("{xoff: 100k}", "{xof: 100k}", 30, "runs.control.set.xof", '"xoff"?'),
    "figure": ("lost ==", "lots ==", 32, CHECK, 'did you mean "lost"?'),
    "run": ("lost ==", "contrl.lost ==", 32, CHECK, 'did you mean "control"?'),
    "operator": ("lost ==", "lost =", 32, CHECK, "not one comparison"),
    "selector": ("lost == 0", "rate(wrote) > 1gbit", 32, CHECK, 'did you mean "write"?'),
    "bound": ("lost == 0", "paused < 5", 32, CHECK, "such as 95%"),
    "whole_share": ("lost == 0", "share(sw) > 9%", 32, CHECK, "always 100%"),
    "kinds": ("lost == 0", "rate > completion", 32, CHECK, "two of a kind"),
    "tab": ("  speed:", "\tspeed:", 5, "", "use spaces"),
    "star": ("from: h1", "from: *", 23, "", "in quotes"),
    "braces": ("{xoff: 100k}", "{xoff: ${xoff}}", 30, "", "in quotes"),
    "endless": ("params:\n", "params: &p\n  x: *p\n", 3, "", "contains itself"),
}


def test_the_file_is_good_to_begin_with(prepare: Prepare) -> None:
    assert [planned.run.name for planned in prepare(GOOD).runs] == ["main", "control"]


@pytest.mark.parametrize("name", MISTAKES)
def test_in_the_file(prepare: Prepare, name: str) -> None:
    old, new, line, key, words = MISTAKES[name]
    with pytest.raises(Mistake) as caught:
        prepare(GOOD.replace(old, new, 1))
    assert str(caught.value).startswith(f"lab.yaml:{line}: {key}")
    assert words in str(caught.value)


@pytest.mark.parametrize("setting, words", [
    ("xof=1k", '--set xof=1k: "xof" is neither a parameter nor a key that can be set; did you'),
    ("topology.sped=1gbit", 'did you mean "speed"?'),
    ("topology.links.2.cable=1m", "write a number from 0 to 1"),
    ("topology.speed.x=1", "topology.speed is one value"),
    ("topology.speed=1000", '"1000" needs its unit; write 1000mbit or 1000gbit'),
    ("topology.defaults.qdisc=class 1 max-rate 1000", "max-rate 1000 needs its unit"),
    ("scale=0", "from 1 to 100000000"),
    ("topology.defaults.qdisc=hold 1s", "cannot be slowed down 1000 times, as then hold 1000s"),
])
def test_in_a_setting(prepare: Prepare, setting: str, words: str) -> None:
    with pytest.raises(Mistake) as caught:
        prepare(GOOD, setting)
    assert words in str(caught.value)


@pytest.mark.parametrize("content", [b"", b"just words", b"- a\n- b\n", b"\x89PNG\r\n\x1a\n\0\0"])
def test_what_is_no_scenario(prepare: Prepare, content: bytes) -> None:
    with pytest.raises(Mistake, match="^lab.yaml:"):
        prepare(content)


def test_a_bridged_loop(prepare: Prepare) -> None:
    with pytest.raises(Mistake, match='closes a loop.*"forwarding: routed"'):
        prepare("topology: {forwarding: bridged, "
                "leaf-spine: {leaves: 2, spines: 2, hosts-per-leaf: 1}}")


def test_a_routing_loop(prepare: Prepare) -> None:
    with pytest.raises(Mistake, match="packets for h2 would go round"):
        prepare("topology: {leaf-spine: {leaves: 2, spines: 1, hosts-per-leaf: 1},"
                " nodes: {spine1: {routes: {h2: swp1}}}}")


@pytest.mark.parametrize("words", ["check incast --scale", "run incast --vm --out",
                                   "inject sw1:swp1 storm --duration"])
def test_an_empty_value(words: str) -> None:
    done = lab(*words.split(), "")
    assert done.returncode == 2
    assert f'the value of "{words.split("--")[-1]}" is empty' in done.stdout


def test_nothing_is_made(tmp_path: pathlib.Path) -> None:
    (tmp_path / "lab.yaml").write_text(GOOD.replace("lost ==", "lots =="))
    done = lab("run", f"{tmp_path}/lab.yaml", "--vm", "--out", f"{tmp_path}/out")
    assert done.returncode == 2
    assert done.stdout == f"lossless-lab: {tmp_path}/lab.yaml:32: {CHECK}: " \
        'there is no figure "lots"; did you mean "lost"?\n'
    assert not (tmp_path / "out").exists()


STAR = "topology: {star: {hosts: 3}}\nduration: 1ms\n"
HUGE = {
    "long aliases": (f"name: &t {'x' * 50000}\na: &a [{'*t,' * 300}]\nb: [{'*a,' * 300}]\n",
                     "with its aliases filled in"),
    "an alias in itself": ("a: &a [*a]\n", "alias that contains itself"),
    "long parameters": (f"params: {{p: {'x' * 100000}}}\ndescription: a{'${p}' * 5000}\n{STAR}",
                        'shorten "p"'),
    "hosts": ("topology: {leaf-spine: {leaves: 900, spines: 2, hosts-per-leaf: 900}}",
              "810,000 hosts"),
    "links": ("topology: {leaf-spine: {leaves: 256, spines: 64, hosts-per-leaf: 1}}",
              "16,640 links, and the lab takes 4,096 and 16,384"),
    "a bridge": ("topology: {star: {hosts: 1024}}", "sw is a bridge, which takes 1,023 ports"),
    "next hops": ("topology: {leaf-spine: {leaves: 2, spines: 85, hosts-per-leaf: 1}}",
                  "leaf1 has 85 ways to h2, and a route takes 84"),
    "a delay": ("scale: 1000\ntopology: {star: {hosts: 2}, response: 5s}",
                "the way to h1:eth0 takes 5,?000 s"),
    "flows": (STAR.replace("3", "1000") + "workloads: {w: {type: roce, pattern: all-to-all}}",
              "999,000 connections"),
}


@pytest.mark.parametrize("what", HUGE)
def test_a_small_file_that_asks_for_too_much(prepare: Prepare, what: str) -> None:
    with pytest.raises(Mistake, match=HUGE[what][1]):
        prepare(HUGE[what][0])


WRITE = "workloads: {w: {type: roce, from: h1, to: h2}}"
SH = "workloads: {w: {type: command, node: h1, command: sh}}"
UNRUNNABLE = {
    "nothing to do": (STAR, "--vm", "has nothing to do"),
    "no program": (STAR + SH.replace("sh}", "no-such-program}"), "--vm", "there is no program"),
    "no kernel": (STAR + WRITE, "--kernel=6.21", 'there is no kernel "6.21"; did you mean'),
    "no kernel's directory": (STAR + WRITE, "--kernel=/proc/1", "must hold vmlinuz"),
    "a clock that stands": (STAR + SH, "--kernel=uml", "stands still while a program runs"),
    "commands on many hosts": (f"topology: {{star: {{hosts: 140}}}}\nduration: 1ms\n{SH}", "--vm",
                               "141 RDMA devices in 143 namespaces make 20,163 copies"),
}


@pytest.mark.parametrize("what", UNRUNNABLE)
def test_check_refuses_what_run_does(tmp_path: pathlib.Path, what: str) -> None:
    content, option, words = UNRUNNABLE[what]
    (file := tmp_path / "lab.yaml").write_text(content)
    check, run = lab("check", str(file), option), lab("run", str(file), option)
    assert (check.returncode, run.returncode) == (2, 2)
    assert words in check.stdout and words in run.stdout
