# SPDX-License-Identifier: GPL-2.0
"""Ordinary UDP traffic of the lossless priority, with an account of each datagram."""

import collections
import select
import socket
import time

from .frames import MARK
from .wire import PLENTY, SO_RCVBUFFORCE, SO_SNDBUFFORCE, new_socket

TOS, PORT = 104, 9000
IP_MTU_DISCOVER, IP_PMTUDISC_DONT = 10, 0

Outcome = collections.namedtuple("Outcome", "sent arrived reordered errors")


class Source:
    def __init__(self, flow, address, count, size, sndbuf, tos=TOS, port=PORT):
        self.sock = new_socket(socket.AF_INET, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self.sock.setsockopt(socket.SOL_IP, socket.IP_TOS, tos)
        self.sock.setsockopt(socket.SOL_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DONT)
        if sndbuf:
            self.sock.setsockopt(socket.SOL_SOCKET, SO_SNDBUFFORCE, sndbuf)
        self.flow, self.to, self.count = flow, (address, port), count
        self.padding = bytes(size - MARK.size)
        self.sent = self.errors = 0

    def fill(self):
        """Send for as long as the socket takes it. True once all have been tried."""
        while self.sent + self.errors < self.count:
            try:
                self.sock.sendto(MARK.pack(self.flow, self.sent) + self.padding, self.to)
                self.sent += 1
            except BlockingIOError:
                return False
            except OSError:
                self.errors += 1
        return True


class Traffic:
    """Sockets belong to the namespace in which sink() and send() are called."""

    def __init__(self):
        self.sources, self.agenda = [], []
        self.arrived = self.reordered = 0
        self._highest, self._handlers = {}, {}
        self._poll = select.poll()

    def sink(self):
        sock = new_socket(socket.AF_INET, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        sock.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, PLENTY)
        sock.bind(("", PORT))
        self._watch(sock, select.POLLIN, lambda: self._receive(sock))

    def send(self, address, count, size=1472, sockets=1, sndbuf=None, at=0):
        """@count from each socket, beginning @at seconds into run()."""
        for _ in range(sockets):
            source = Source(len(self.sources), address, count, size, sndbuf)
            self.sources.append(source)
            self.at(at, self._watch, source.sock, select.POLLOUT, source.fill)

    def disturb(self, address, count, size, at):
        """Best-effort datagrams, of which no account is kept."""
        source = Source(0, address, count, size, None, tos=0, port=PORT + 1)
        self.at(at, self._watch, source.sock, select.POLLOUT, source.fill)

    def at(self, seconds, function, *args):
        self.agenda.append((seconds, function, args))

    def _watch(self, sock, event, handler):
        self._handlers[sock.fileno()] = handler
        self._poll.register(sock, event)

    def _receive(self, sock):
        try:
            while True:
                flow, number = MARK.unpack(sock.recv(MARK.size))
                self.arrived += 1
                self.reordered += number <= self._highest.get(flow, -1)
                self._highest[flow] = max(number, self._highest.get(flow, -1))
        except BlockingIOError:
            return False

    def run(self, patience=5):
        """Until all have arrived, or nothing has happened for @patience seconds."""
        agenda = collections.deque(sorted(self.agenda, key=lambda entry: entry[0]))
        wanted, start = sum(source.count for source in self.sources), time.monotonic()
        self.agenda = []
        while agenda or self.arrived < wanted:
            wait = start + agenda[0][0] - time.monotonic() if agenda else patience
            if agenda and wait <= 0:
                _, function, args = agenda.popleft()
                function(*args)
                continue
            events = self._poll.poll(wait * 1000)
            if not agenda and not (events and patience):
                break
            for fd, _ in events:
                if self._handlers[fd]():
                    self._poll.unregister(fd)
            # Waking for each datagram would cost more than forwarding it.
            time.sleep(0.002)
        return Outcome(sum(source.sent for source in self.sources), self.arrived,
                       self.reordered, sum(source.errors for source in self.sources))

    @property
    def perfect(self):
        wanted = sum(source.count for source in self.sources)
        return Outcome(wanted, wanted, 0, 0)
