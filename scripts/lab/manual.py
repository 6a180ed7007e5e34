# SPDX-License-Identifier: GPL-2.0
"""The commands for working by hand. Each imports only what it needs, as a guest is slow at that."""

import os
import sched
import signal
import time
from typing import TYPE_CHECKING, NoReturn, Sequence

from .agent import lifecycle, processes, state
from .errors import LabError, Place, printable, suggest

if TYPE_CHECKING:
    from .scenario import Setting


def up(path: str, settings: Sequence["Setting"], machine: str) -> None:
    from . import network, planner, scaling, scenario, tools
    from .output.text import aligned

    loaded = scenario.load(path, settings)
    fabric = loaded.runs[scenario.MAIN].fabric
    if machine and machine not in fabric.machines:
        raise LabError(f'"{machine}" is not under "machines"; {suggest(machine, fabric.machines)}')
    tools.build_tools()
    # Never that of counted time, so that all the machines of a fabric agree.
    scale = loaded.scale or scaling.automatic(loaded, counted=False)
    options = planner.port_options(loaded.runs[scenario.MAIN], scale, loaded.directory)
    with state.locked():
        tools.build_module()
        lab = lifecycle.up(network.build(fabric, options, scale, fabric.nodes.values(), machine),
                           lambda _: None)

    hosts = [host for name, host in fabric.hosts.items() if name in lab.nodes]
    print(aligned([["host", "address", "RoCE address", "port and RDMA device"],
                   *([host.name, network.address(host, network.IP_NET),
                      network.address(host, network.ROCE_NET) if host.rdma else "-",
                      network.host_dev(host)] for host in hosts)], left=4))
    for note in dict.fromkeys(note for port in options.values() for note in port.notes):
        print("note:", printable(note))
    print(f"{len(lab.nodes)} nodes are up, slowed {scale:,} times.")


def execute(node: str, argv: list[str]) -> NoReturn:
    lab = state.load()
    if node not in lab.nodes:
        raise LabError(f'there is no node "{node}"; {suggest(node, lab.nodes)}')
    if not lab.nodes[node].netns:
        raise LabError(f'{node} belongs to a run and has no namespace; use "up" to work by hand')
    argv, env = processes.in_node(lab, node, argv)
    processes.know_hosts()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvpe(argv[0], argv, env)


def inject(port: str, action: str, options: dict[str, str]) -> None:
    from . import faults
    from .agent.inject import Injector
    from .document import Map, Text

    lab = state.load()
    words = {"port": port, "action": action, **options}
    place = Place("inject")
    fault = faults.read(Map(place, {key: Text.at(place.inside(key), value)
                                    for key, value in words.items()}), lab.ports)

    start_ns = time.monotonic_ns()
    events = sched.scheduler(lambda: time.monotonic_ns() - start_ns,
                             lambda ns: time.sleep(ns / 1e9))
    injector = Injector(lab, events)
    if action == "link-up":
        injector.set_link(port, up=True)
        return
    try:
        injector.add(fault.planned(lab.ports[port].speed, lab.scale))
        if action == "storm" and "duration" not in options:
            # Only after the first pause, so that a script can wait for these words.
            events.enter(0, 0, lambda: print("Sending pauses until you press Ctrl-C", flush=True))
        events.run()
    finally:
        injector.close()
        if action == "link-down" and "duration" in options:
            injector.set_link(port, up=True)


def down() -> None:
    with state.locked():
        if state.exists():
            lifecycle.down(state.load())
        else:
            print("No lab is up.")
