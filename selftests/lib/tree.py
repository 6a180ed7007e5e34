# SPDX-License-Identifier: GPL-2.0
"""
A fabric without loops: hosts, bridges and routers, each in a namespace. Every
port has the qdisc, with its rate and otherwise the defaults.
"""

import itertools

from .fabric import add, bridge, fdb, mac_text, ports, veth, wait_up
from .netns import Netns, ip, sysctl, tc


class Node:
    def __init__(self, number, kind, options):
        self.number, self.kind, self.options = number, kind, options
        self.address = f"198.18.0.{number}"
        self.netns = Netns()
        self.ends = {}          # by the neighbour
        self.floods = False
        self.cold = False       # it has to ask for its neighbours' addresses

    def __repr__(self):
        return f"{self.kind}{self.number}"

    def path(self, goal, before=None):
        if self is goal:
            return [self]
        onward = (node.path(goal, self) for node in self.ends if node is not before)
        return next(([self, *rest] for rest in onward if rest), None)


class End:
    """The ports towards one neighbour, and the devices that are stacked on them."""

    def __init__(self, node, peer, rate, mtu, layers):
        self.rate, self.mtu = rate, mtu
        self.ports = [f"p{peer.number}{c}" for c in "ab"[:1 + ("bond" in layers)]]
        self.devices = list(self.ports)
        self.lines = [f"link set dev {port} up" for port in self.ports]
        for layer in layers:
            self.stack(layer, f"{layer}{peer.number}", node, peer)

    @property
    def top(self):
        return self.devices[-1]

    def stack(self, layer, name, node, peer):
        new = f"link add name {name} mtu {self.mtu}"
        if layer == "bond":
            self.lines += [f"{new} type bond mode balance-xor xmit_hash_policy layer3+4",
                           *(f"link set dev {port} down master {name}" for port in self.ports),
                           f"link set dev {name} up"]
        elif layer == "vlan":
            self.lines += [f"{new} link {self.top} type vlan id 10"]
        elif layer == "macvlan":
            self.lines += [f"{new} link {self.top} type macvlan"]
        elif layer == "svi":
            self.lines += bridge(name, self.top)
        elif layer == "vxlan":
            ours, theirs = f"10.{node.number}.{peer.number}.1", f"10.{peer.number}.{node.number}.1"
            self.mtu -= 50
            self.lines += [f"link set dev {self.top} address {mac_text(node.number + 100)} up",
                           f"address add {ours} peer {theirs} dev {self.top}",
                           f"neigh add {theirs} lladdr {mac_text(peer.number + 100)} "
                           f"dev {self.top}",
                           f"link add name {name} mtu {self.mtu} type vxlan tos inherit "
                           f"id {node.number * peer.number} dstport 4789 nolearning "
                           f"local {ours} remote {theirs}"]
        self.devices.append(name)


class Tree:
    def __init__(self, options=""):
        self.nodes, self.options = [], options

    def add(self, kind, options=""):
        self.nodes.append(Node(len(self.nodes) + 1, kind, f"{self.options} {options}"))
        return self.nodes[-1]

    def link(self, a, b, rate, mtu=1500, layers=(), above=((), ())):
        """Both ends have @layers, and then each has its own of @above."""
        a.ends[b], b.ends[a] = (End(node, peer, rate, mtu, (*layers, *own))
                                for node, peer, own in zip((a, b), (b, a), above))
        with a.netns:
            ip(*(line for near, far in zip(a.ends[b].ports, b.ends[a].ports)
                 for line in veth(near, far, mtu, b.netns)))

    def host(self, switch, rate, options="", **link):
        host = self.add("host", options)
        self.link(host, switch, rate, **link)
        return host

    @property
    def hosts(self):
        return [node for node in self.nodes if node.kind == "host"]

    def _routes(self, node):
        yield from ("link set dev lo up", f"address add {node.address} dev lo",
                    f"address add 169.254.0.{node.number} dev lo")
        for end in node.ends.values():
            yield f"link set dev {end.top} address {mac_text(node.number)}"
        for host in set(self.hosts) - {node}:
            _, first, *_ = path = node.path(host)
            hop, dev = next(n for n in path[1:] if n.kind != "bridge"), node.ends[first].top
            if not node.cold:
                yield (f"neigh replace 169.254.0.{hop.number} lladdr {mac_text(hop.number)} "
                       f"dev {dev}")
            yield f"route add {host.address} via 169.254.0.{hop.number} dev {dev} onlink"

    def _start(self, node):
        ends = node.ends.values()
        lines = [line for end in ends for line in end.lines]
        lines += [f"link set dev {dev} up" for end in ends for dev in end.devices]
        for conf in ("all", "default"):
            sysctl(f"net/ipv4/conf/{conf}/rp_filter", 0)
        sysctl("net/ipv4/ip_forward", int(node.kind == "router"))
        if node.kind != "bridge":
            ip(*lines, *self._routes(node))
        else:
            ip(*lines, *bridge("br0", *(end.top for end in ends)))
            if not node.floods:
                fdb(*((other.number, node.ends[node.path(other)[1]].top)
                      for other in self.nodes if other.kind != "bridge"))
        tc(*(add(port, f"rate {end.rate} {node.options}") for end in ends for port in end.ports))

    def start(self):
        for step, node in itertools.product((self._start, lambda node: wait_up()), self.nodes):
            with node.netns:
                step(node)

    def ports(self):
        """The statistics of each, by node and device."""
        found = {}
        for node in self.nodes:
            with node.netns:
                found |= {f"{node}:{dev}": port for dev, port in ports().items()}
        return found
