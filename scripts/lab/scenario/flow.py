# SPDX-License-Identifier: GPL-2.0
"""One host's traffic to another."""

from dataclasses import dataclass
from typing import Callable, NamedTuple

from .fabric import Node


class Transport(NamedTuple):
    """All that the lab has to know of how a flow's bytes travel."""

    stream: str = ""        # its letter in lab-roce's input; without one, iperf3 sends it
    paths: int = 1
    payload: Callable[[int], int] = lambda mtu: mtu     # the most that a packet carries
    overhead: int = 0       # of a usual packet, on the wire
    congestion: str = ""    # TCP's
    dctcp: bool = False     # it obeys marks by itself, without DCQCN


ROCE = Transport("r", payload=lambda mtu: 1 << (mtu - 80).bit_length() - 1, overhead=82)
MULTIPATH = Transport("m", paths=64, payload=lambda mtu: mtu - 52, overhead=90)


@dataclass(eq=False)
class Flow:
    workload: str
    type: str
    transport: Transport
    source: Node
    target: Node
    start: float
    stop: float
    dscp: int
    connections: int
    size: int | None        # None: until it is stopped
    message: int
    timeout: float
    paths: int = 1
    number: int = 0         # among the workload's flows between those two

    # In a collective, a flow's size is this many steps. Each waits until the one before
    # has ended in all flows whose @group is its @after.
    steps: int = 1
    after: "Flow | None" = None
    group: "Flow | None" = None     # None: its own
    ranks: int = 0
    local_speed: float = 0  # of the link within a server, if it takes that

    @property
    def writes(self) -> bool:
        """Into its target's memory, as RDMA does."""
        return bool(self.transport.stream)

    @property
    def name(self) -> str:
        return f"{self.workload}/{self.source.name}-{self.target.name}" + \
            (f".{self.number + 1}" if self.number else "")
