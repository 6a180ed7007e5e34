# SPDX-License-Identifier: GPL-2.0
"""A fabric that deadlocks."""

from .fabric import add, mac_text, ports, route_to, veth, wait_up
from .frames import frame
from .netns import Netns, ip, sysctl, tc
from .wire import Tap


class Ring:
    """
    Three routers; each one's host sends two hops clockwise:

      h --- [ up ] R0 [ cw ] --- [ ccw ] R1 [ cw ] --- [ ccw ] R2 [ cw ] --- R0
    """

    def __init__(self, port, host, mtu=1500):
        self.routers, self.hosts = [Netns() for _ in range(3)], []
        for n, router in enumerate(self.routers):
            with router:
                ip(*veth("up", "h", mtu), *veth("cw", "ccw", mtu, self.routers[(n + 1) % 3]))
        for n, router in enumerate(self.routers):
            with router:
                sysctl("net/ipv4/ip_forward", 1)
                ip(*(f"link set dev {dev} address {mac_text(0)} up" for dev in ("ccw", "up")),
                   *route_to("up", f"198.51.100.{n}/32"), *route_to("cw"))
                tc(*(add(dev, port) for dev in ("up", "cw", "ccw")), add("h", f"pool 1 {host}"))
        for router in self.routers:
            with router:
                wait_up()
                self.hosts.append(Tap("h"))

    def frame_from(self, n, size=1000):
        return frame(3, size, dst=f"198.51.100.{(n + 2) % 3}")

    def flood(self, frames, size=1000):
        """All hosts at once."""
        data = [self.frame_from(n, size) for n in range(3)]
        for _ in range(frames):
            for host, own in zip(self.hosts, data):
                host.send(own)

    def waiting(self):
        """The packets in each router and its host."""
        total = []
        for router in self.routers:
            with router:
                total.append(sum(port["qlen"] for port in ports().values()))
        return total
