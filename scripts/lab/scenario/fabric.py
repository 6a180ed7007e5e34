# SPDX-License-Identifier: GPL-2.0
"""Nodes, ports and links."""

import fnmatch
import re
from dataclasses import dataclass, field
from typing import Any, Iterable

from ..errors import Mistake, Place, suggest
from ..plan import ROCE_DSCP
from .document import Text, listed

CABLE_US_PER_METRE = 0.005
FRAME_OVERHEAD = 24         # FCS, preamble and gap
ETHERNET_HEADER = 14
IFNAME_MAX = 15


@dataclass(eq=False)
class Node:
    name: str
    is_host: bool
    number: int             # from 1, among those of its kind
    place: Place
    machine: str = ""
    server: int = 0         # from 1, if a link joins it to that server's other GPUs
    rdma: bool = True
    dscp: int = ROCE_DSCP   # of its RoCE
    ports: dict[str, "Port"] = field(default_factory=dict, repr=False)

    @property
    def port(self) -> "Port":
        """A host has just one."""
        return next(iter(self.ports.values()))


@dataclass(eq=False)
class Port:
    node: Node
    name: str
    dev: str                # what the kernel calls it
    link: "Link" = field(repr=False)
    qdisc: list[Any] = field(default_factory=list, repr=False)      # layers, as in the file

    @property
    def side(self) -> int:
        return self.link.ends.index(self)

    @property
    def peer(self) -> "Port":
        return self.link.ends[1 - self.side]

    def __str__(self) -> str:
        return f"{self.node.name}:{self.name}"


@dataclass(eq=False)
class Link:
    number: int
    place: Place
    speed: float
    cable: float
    response: float | None  # how long each end takes to obey a pause; None: the standard's bound
    type: str = "veth"
    mtu: int | None = None  # longer packets are lost on it
    loss: float = 0         # the share of its frames, but for pauses, that never arrive
    down: bool = False      # no route takes it
    ends: list[Port] = field(default_factory=list)


@dataclass
class Fabric:
    nodes: dict[str, Node]
    links: list[Link]
    routed: bool
    mtu: int
    seed: int
    machines: dict[str, str]
    gpu_link: float = 0     # the speed within a server
    scheduled: bool = False
    # By which ports a switch sends to a host.
    routes: dict[tuple[Node, Node], list[Port]] = field(default_factory=dict)

    @property
    def hosts(self) -> dict[str, Node]:
        return {name: node for name, node in self.nodes.items() if node.is_host}

    @property
    def switches(self) -> list[Node]:
        return [node for node in self.nodes.values() if not node.is_host]

    @property
    def ports(self) -> dict[str, Port]:
        return {str(port): port for node in self.nodes.values() for port in node.ports.values()}

    @property
    def frame_bytes(self) -> int:
        """What the longest frame takes of a link."""
        return self.mtu + ETHERNET_HEADER + FRAME_OVERHEAD

    def hops(self, source: Node, target: Node) -> list[set[Port]]:
        """The ports that a packet can leave by, hop by hop."""
        hops = [{source.port}]
        while after := {port for last in hops[-1]
                        for port in self.routes.get((last.peer.node, target), [])}:
            hops.append(after)
        return hops

    def round_trip(self, source: Node, target: Node) -> float:
        """Over the shortest cables, with no queue."""
        return 2 * CABLE_US_PER_METRE * sum(min(port.link.cable for port in hop)
                                            for hop in self.hops(source, target))


def _expand(word: str) -> list[str]:
    match = re.fullmatch(r"(.*?)([0-9]{1,5})(\D*)\.\.\1([0-9]{1,5})\3", word)
    if not match or int(match[2]) > int(match[4]):
        return [word]
    return [f"{match[1]}{n}{match[3]}" for n in range(int(match[2]), int(match[4]) + 1)]


def select(words: Text | list[Text], known: Iterable[str], what: str) -> list[str]:
    """Names, patterns such as h* and ranges such as h1..h8, in the order written."""
    names, chosen = dict.fromkeys(known), {}
    for text in listed(words):
        for word in [text] if text in names else re.findall(r"[^\s,]+", text):
            for pattern in _expand(word):
                found = [pattern] if pattern in names else \
                    [name for name in names if fnmatch.fnmatchcase(name, pattern)]
                if not found:
                    first, _, last = pattern.partition("-")
                    raise Mistake(text.place, f'there is no {what} "{pattern}"; ' + (
                        f'write a range as "{first}..{last}"' if {first, last} <= names.keys()
                        else suggest(pattern, names)))
                chosen.update(dict.fromkeys(found))
    if not chosen:
        raise Mistake(getattr(words, "place"), f"this names no {what}; {suggest('', names)}")
    return [str(name) for name in chosen]
