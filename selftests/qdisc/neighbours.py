#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Packets that wait for an address are kept, and ARP and its like never wait here."""

import socket
import time

from lib.fabric import GATED, Link, Switch, add, bridge, check_empty, stats, veth, wait_up
from lib.frames import ETH_P_8021Q, ETH_P_ARP, OVERHEAD, checksum, frame
from lib.ktap import case, cases, check, defer, equal, load_module, main, near, within
from lib.machine import PARAMETERS, unload_module
from lib.netns import Netns, ip, override, run, sysctl, tc
from lib.tree import Tree
from lib.udp import Traffic
from lib.wire import PLENTY, SO_RCVBUFFORCE, Sender, new_socket

ARP = frame(size=60, proto=ETH_P_ARP)
COUNT = 600
FAMILIES = {"ipv4": (socket.AF_INET, "192.0.2.{}", "/24", socket.IP_TOS),
            "ipv6": (socket.AF_INET6, "2001:db8::{}", "/64 nodad", socket.IPV6_TCLASS)}


def first_contact(family, address, suffix, tos_option, options=""):
    """The switch's port to host 2 is a second behind with best-effort frames."""
    hosts = {n: Netns() for n in (1, 2)}
    ip(*(line for n, host in hosts.items() for line in veth(f"swp{n}", "eth0", netns=host)),
       *bridge("br0", "swp1", "swp2"))
    tc(add("swp1", f"rate 100mbit {options}"), add("swp2", f"rate 10mbit {options}"))
    socks = {}
    for n, host in hosts.items():
        with host:
            sysctl("net/ipv6/conf/eth0/disable_ipv6", 0)
            ip("link set dev eth0 up", f"address add {address.format(n)}{suffix} dev eth0")
            tc(add("eth0", f"rate 100mbit {options}"))
            socks[n] = new_socket(family, socket.SOCK_DGRAM)
    wait_up()
    time.sleep(3)
    socks[2].setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, PLENTY)
    socks[2].bind(("", 9000))
    socks[1].setsockopt(socket.SOL_IP if family == socket.AF_INET else socket.IPPROTO_IPV6,
                        tos_option, 106)

    Sender("swp2").burst(frame(0), 1200)
    for _ in range(COUNT):
        socks[1].sendto(bytes(1400), (address.format(2), 9000))
    socks[2].settimeout(3)
    for arrived in range(COUNT):
        try:
            socks[2].recv(1)
        except TimeoutError:
            return arrived
    return COUNT


@cases(**FAMILIES)
def a_first_contact_loses_nothing_over(*family):
    equal(first_contact(*family), COUNT, "datagrams")


@cases(**FAMILIES)
def control_ports_without_pfc_lose_over(*family):
    check(first_contact(*family, "pfc off") < COUNT, "datagrams were lost")


class SlowNeighbour:
    """
    sender --- router --- target, which ignores ARP for half a second
                  '------ other

    The kernel asks again after a second. With no router, the sender is who asks.
    """

    def __init__(self, kind="router", layers=(), options=""):
        self.tree, self.traffic = Tree(options), Traffic()
        self.middle = self.tree.add(kind)
        self.sender = self.tree.host(self.middle, "50mbit")
        self.target = self.tree.host(self.middle, "50mbit", layers=layers)
        self.other = self.tree.host(self.middle, "50mbit")
        self.asker = self.middle if kind == "router" else self.sender
        self.asker.cold = True
        self.way_out = self.middle.ends[self.target].top
        self.tree.start()
        for host in self.target, self.other:
            with host.netns:
                self.traffic.sink()
        self.ignore_arp(8)

    def ignore_arp(self, mode):
        with self.target.netns:
            sysctl("net/ipv4/conf/all/arp_ignore", mode)

    def run(self, count, sockets=1, lossy=0):
        with self.sender.netns:
            self.traffic.send(self.target.address, count, 1400, sockets)
            if lossy:
                self.traffic.disturb(self.target.address, lossy, 1400, at=0.1)
        self.traffic.at(0.5, self.ignore_arp, 0)
        return self.traffic.run()

    def set_limit(self, size):
        with self.middle.netns:
            sysctl(f"net/ipv4/neigh/{self.way_out}/unres_qlen_bytes", size)

    def flood(self, host, count, tos=104):
        with self.sender.netns:
            sock = new_socket(socket.AF_INET, socket.SOCK_DGRAM)
        sock.setsockopt(socket.SOL_IP, socket.IP_TOS, tos)
        for _ in range(count):
            sock.sendto(bytes(1400), (host.address, 9001))

    def remove_ingress(self):
        with self.middle.netns:
            tc(f"qdisc del dev p{self.sender.number}a root")

    def discards(self):
        """How many packets the kernel has dropped from its neighbours' queues."""
        with open("/proc/1/net/stat/arp_cache") as file:
            names, *cpus = (line.split() for line in file)
        return sum(int(cpu[names.index("unresolved_discards")], 16) for cpu in cpus)


@cases(plain=((),), vlan=(("vlan",),), svi=(("svi",),), vxlan=(("vxlan",),))
def a_router_keeps_all_for_a_slow_neighbour(layers):
    """A second's worth is several times the headroom."""
    fabric = SlowNeighbour(layers=layers)
    equal(fabric.run(5000), fabric.traffic.perfect)
    buffer = fabric.tree.ports()[f"{fabric.middle}:p{fabric.sender.number}a"]["buffers"][3]
    check(buffer["headroom_peak"] > 1000 * 1514, "they came at once, beyond the headroom")


@case
def a_host_keeps_all_for_a_slow_neighbour():
    fabric = SlowNeighbour("bridge")
    equal(fabric.run(100, sockets=24), fabric.traffic.perfect)


@case
def lossy_packets_push_out_no_lossless_ones():
    fabric = SlowNeighbour()
    equal(fabric.run(10, lossy=500), fabric.traffic.perfect)


@case
def a_packet_larger_than_the_kernels_limit_pushes_out_none():
    """As one of BIG TCP is."""
    fabric = SlowNeighbour()
    fabric.set_limit(1000)
    equal(fabric.run(500), fabric.traffic.perfect)


@case
def a_neighbour_that_has_answered_has_the_kernels_limit_again():
    fabric = SlowNeighbour()
    equal(fabric.run(500), fabric.traffic.perfect)
    fabric.set_limit(1000)
    fabric.ignore_arp(8)
    with fabric.middle.netns:
        ip(f"neigh change 169.254.0.{fabric.target.number} dev {fabric.way_out} nud failed")
    before = fabric.discards()
    fabric.flood(fabric.target, 50, tos=0)
    time.sleep(0.1)
    equal(fabric.discards() - before, 49, "lossy packets discarded")


@cases(neighbour=("neigh flush dev {} nud all",), link=("link set dev {} down",),
       device=("link del dev {}",))
def nothing_stays_parked_after_the_end_of_the(command):
    """Else the next would have no room."""
    override(f"{PARAMETERS}/pool_memory", 8 << 20)
    fabric = SlowNeighbour()
    with fabric.other.netns:
        sysctl("net/ipv4/conf/all/arp_ignore", 8)
    fabric.flood(fabric.other, 3000)
    time.sleep(0.8)
    with fabric.middle.netns:
        ip(command.format(fabric.middle.ends[fabric.other].top))
    equal(fabric.run(400), fabric.traffic.perfect)


@case
def a_queue_that_outlasts_a_change_stays_on_the_account():
    override(f"{PARAMETERS}/pool_memory", 8 << 20)
    fabric = SlowNeighbour()
    with fabric.other.netns:
        sysctl("net/ipv4/conf/all/arp_ignore", 8)
    fabric.flood(fabric.other, 3000)
    time.sleep(0.8)
    with fabric.middle.netns:
        entry = f"169.254.0.{fabric.other.number} dev {fabric.middle.ends[fabric.other].top}"
        ip(f"neigh change {entry} nud none", f"neigh change {entry} nud none extern_learn")
    within(fabric.run(400).arrived, 200, 300, "datagrams in half of the room")


@cases(router=("router", 5000, 1), host=("bridge", 100, 24))
def control_without_pfc_a_slow_neighbour_loses_at_a(kind, count, sockets):
    fabric = SlowNeighbour(kind, options="pfc off")
    check(fabric.run(count, sockets).arrived < count * sockets / 2, "most were lost")
    check(fabric.discards(), "the kernel dropped them from the neighbour's queue")


@case
def a_dead_host_pins_bounded_memory_and_stops_nobody():
    override(f"{PARAMETERS}/pool_memory", 8 << 20)
    fabric = SlowNeighbour()
    before = fabric.discards()
    fabric.flood(fabric.target, 3000)
    time.sleep(0.1)
    within(3000 - (fabric.discards() - before), 400, (1 << 20) / 1400, "packets kept")
    equal([name for name, port in fabric.tree.ports().items()
           if port["priorities"][3]["pause_tx"]], [], "ports that paused")

    time.sleep(4)
    equal(fabric.run(400), fabric.traffic.perfect, "once the kernel has given it up")


@case
def what_a_full_queue_keeps_is_delivered():
    """The kernel drops the oldest meanwhile, so most of it came after the bound was met."""
    override(f"{PARAMETERS}/pool_memory", 8 << 20)
    fabric = SlowNeighbour(options="buffer 3 xoff 20k headroom 20k")
    before = fabric.discards()
    outcome = fabric.run(3000)
    check(outcome.arrived > 400, f"the queue was long: {outcome}")
    equal(outcome.sent - outcome.arrived, fabric.discards() - before, "lost, and discarded")
    check(fabric.discards() > before, "the bound was met")


@case
def a_dead_host_leaves_room_for_a_slow_one():
    override(f"{PARAMETERS}/pool_memory", 8 << 20)
    fabric = SlowNeighbour()
    with fabric.other.netns:
        sysctl("net/ipv4/conf/all/arp_ignore", 8)
    fabric.flood(fabric.other, 3000)
    equal(fabric.run(200), fabric.traffic.perfect)


@case
def a_dead_host_earns_its_sender_no_headroom():
    switch = Switch(GATED, "buffer 3 xoff 10k headroom 10k", routed=True)
    ip("link add name lost up type veth peer name gone", "link set dev gone up",
       "route add 198.51.100.128/25 dev lost")
    switch.out.pause()
    plain = frame(3)
    header = plain[14:24] + bytes(2) + plain[26:33] + bytes([200])
    switch.host.burst(plain[:14] + header[:10] + checksum(header).to_bytes(2, "big") +
                      header[12:] + plain[34:], 200)
    check("INCOMPLETE" in run("ip neigh show dev lost"), "they wait")
    switch.host.burst(plain, 200)
    equal(stats("swp1")["buffers"][3]["headroom_peak"], 10000, "bytes of headroom")


@case
def the_module_can_go_while_packets_wait():
    fabric = SlowNeighbour()
    fabric.flood(fabric.target, 200)
    for name in fabric.tree.ports():
        node, dev = name.split(":")
        with next(each for each in fabric.tree.nodes if str(each) == node).netns:
            tc(f"qdisc del dev {dev} root")
    defer(load_module)
    unload_module()
    time.sleep(4)
    with fabric.middle.netns:
        check("FAILED" in run("ip neigh show"), "the kernel has given the neighbour up")


@case
def a_port_can_go_while_its_packets_wait():
    fabric = SlowNeighbour()
    fabric.traffic.at(0.4, fabric.remove_ingress)
    equal(fabric.run(500), fabric.traffic.perfect)


@cases(untagged=((),), tagged=(((ETH_P_8021Q, 0, 5),),))
def arp_passes_its_class_and_is_counted_there(tags):
    link = Link("rate 100kbit class 0 limit 10000")
    link.local.burst(frame(0), 20)
    arp = frame(size=60, proto=ETH_P_ARP, tags=tags)
    check(link.local.send(arp), "it got into a full class")
    frames = link.peer.drain(quiet=0.5)
    equal([len(f.data) < 100 for f in frames[:3]], [False, True, False], "its place")
    near(frames[2].time - frames[0].time, (1000 + 60 + 2 * OVERHEAD) * 8 / 1e5, 0.0005,
         "seconds in which the shaper sends both")
    port = stats("swp")
    equal((port["packets"], port["classes"][0]["packets"]), (len(frames), len(frames)))
    check_empty()


@cases(arp=(ARP[:42], 1), data=(frame(0, 60), 10))
def within_vxlan_goes(inner, place):
    link = Link("rate 1mbit")
    outer = frame(0, 50 + len(inner))
    link.local.burst(frame(0), 10)
    link.local.send(outer[:36] + (4789).to_bytes(2, "big") + outer[38:50] + inner)
    equal([len(f.data) < 1000 for f in link.peer.drain()].index(True), place, "its place")


@case
def a_flood_of_arp_takes_a_small_share():
    """The rest of it waits in class 0, which class 3 starves."""
    link = Link("rate 1mbit class 3 strict")
    time.sleep(3)
    link.local.burst(frame(3), 800)
    start = time.monotonic()
    while time.monotonic() < start + 3:
        link.local.burst(ARP, 10)
        time.sleep(0.01)
    sent = stats("swp")["classes"][0]["packets"]
    seconds = time.monotonic() - start
    burst, each_second = 8192 / (60 + OVERHEAD), 1e6 / 32 / 8 / (60 + OVERHEAD)
    within(sent, 3 * each_second, burst + 1 + seconds * each_second, "frames that went ahead")


@case
def arp_in_a_priority_with_pfc_obeys_its_pause():
    link = Link(f"rate 1gbit {GATED}")
    link.peer.pause(0)
    link.local.send(ARP)
    equal(link.peer.drain(), [], "frames during the pause")
    link.peer.resume(0)
    equal(len(link.peer.drain()), 1, "frames after it")


main(timed=True)
