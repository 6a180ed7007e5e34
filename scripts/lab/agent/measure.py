# SPDX-License-Identifier: GPL-2.0
"""One run: start everything together, keep its schedule, and collect what was seen."""

import contextlib
import math
import os
import sched
import select
import signal
import subprocess
import time
from typing import Any, Callable

from .. import plan
from . import counters, netem, spare, system
from .inject import Injector
from .processes import Crew, Cued, stop
from .state import State

# From the word to start until the start, so that everybody has heard it.
LEAD_NS = 50_000_000

# /proc/stat counts in hundredths of a second.
SHORTEST_TICK_NS, TICKS = 250_000_000, 60

CAPTURE_BUFFER_KIB, METER_BUFFER_KIB, HEADER_BYTES = 32768, 4096, 64

# Programs that have had this many seconds of CPU, while no frame moved, are stopped.
LONGEST_SPIN = 5


def _forget_the_boot() -> None:
    """
    On the engine, wait for a whole second. Ticks and timers would otherwise meet the packets
    at moments that depend on the boot, and so on this machine's shell and libraries.
    """
    if "time-travel=" in system.read("/proc/cmdline"):
        time.sleep(-time.monotonic_ns() % 10**9 / 1e9)


class Measurement:
    def __init__(self, run: plan.RunPlan, lab: State, crew: Crew,
                 progress: Callable[[float], None]):
        self.run, self.lab, self.crew, self.progress = run, lab, crew, progress
        self.start_ns = 0
        self.events = sched.scheduler(self.now_ns, lambda _: None)
        self.injector = Injector(lab, self.events)
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.captures: list[subprocess.Popen[bytes]] = []
        self.readers: dict[int, Callable[[], None]] = {}
        self.awaited = {job.name for job in run.jobs if job.awaited}
        self.jobs: dict[str, dict[str, int]] = {job.name: {} for job in run.jobs}
        self.cpu: list[Any] = []
        self.frames, self.started, self.spun_before, self.spinning = 0, 0, 0.0, False

    def now_ns(self) -> int:
        return time.monotonic_ns() - self.start_ns

    def await_process(self, name: str, process: "subprocess.Popen[bytes]",
                      is_ready: Callable[[], bool]) -> None:
        system.wait_for(lambda: process.poll() is not None or is_ready(), f"{name} to start")
        if process.returncode is not None:
            raise self.crew.failure(name)

    def start_capture(self, port: plan.PortPlan, file: str, *options: str) -> None:
        with open(f"{self.crew.directory}/{file}", "wb") as out, system.inside(port.netns):
            process = self.crew.start(file, ["tcpdump", "-i", port.dev, "-p", "-w", "-", *options],
                                      out)
        self.captures.append(process)
        self.await_process(file, process,
                           lambda: "listening on" in system.read(self.crew.log(file)))

    def start_captures(self) -> None:
        """The user's have no snap length, as Wireshark calls a cut RoCE packet malformed."""
        for name, file in self.run.captures.items():
            self.start_capture(self.lab.ports[name], file, "-c", str(self.run.capture_frames),
                               "-B", str(CAPTURE_BUFFER_KIB))
        for name, file in self.run.meters.items():
            self.start_capture(self.lab.ports[name], file, "-s", str(HEADER_BYTES),
                               "-B", str(METER_BUFFER_KIB), "ip")

    def start_server(self, job: plan.Job) -> None:
        def listens() -> bool:
            with system.inside(self.lab.nodes[job.node].netns):
                return any(f":{job.listens:04X} " in system.read(path) for path in
                           ("/proc/thread-self/net/tcp", "/proc/thread-self/net/tcp6")
                           if os.path.exists(path))

        self.start_job(job)
        self.await_process(job.name, self.processes[job.name], listens)

    def start_job(self, job: plan.Job) -> None:
        self.jobs[job.name]["started_ns"] = self.now_ns()
        process = self.processes[job.name] = self.crew.start_job(self.lab, job)
        pidfd = os.pidfd_open(process.pid)

        def ended() -> None:
            os.close(pidfd)
            self.jobs[job.name].update(status=process.wait(), ended_ns=self.now_ns())
            self.awaited.discard(job.name)
        self.readers[pidfd] = ended

    def stop_job(self, name: str) -> None:
        if name in self.processes and self.processes[name].poll() is None:
            self.jobs[name].setdefault("stopped_ns", self.now_ns())
            stop(self.processes[name])

    def start_roce(self) -> Cued:
        streams = f"{self.crew.directory}/streams"
        system.write(streams, "".join(f"{line}\n" for line in self.run.streams))
        roce = Cued(self.crew, "lab-roce", [
            streams, f"{self.crew.directory}/writes", str(self.run.sampling.samples),
            str(self.run.sampling.interval_ns)])
        roce.hear("ready")

        def finished() -> None:
            roce.hear("finished")
            self.awaited.discard(roce.name)
        self.awaited.add(roce.name)
        self.readers[roce.output.fileno()] = finished
        return roce

    def start_recorder(self) -> Cued:
        recorder = Cued(self.crew, "lab-record", [
            f"{self.crew.directory}/samples", *map(str, self.run.sampling),
            *(word for port in self.lab.ports.values()
              for word in (system.netns_path(port.netns), port.dev))])
        recorder.hear("ready")
        return recorder

    def tick(self) -> None:
        self.cpu.append([self.now_ns(), counters.cpu_times()])
        self.progress(self.now_ns() / self.run.duration_ns)
        self.events.enter(max(SHORTEST_TICK_NS, self.run.duration_ns // TICKS), 2, self.tick)

    def watch_spinning(self) -> None:
        """Time passes slowly while a program spins, and the run might take days to end."""
        self.events.enter(10**9, 2, self.watch_spinning)
        frames = counters.frames_on_the_wire(self.lab)
        if frames != self.frames or len(self.processes) != self.started:
            self.frames, self.started = frames, len(self.processes)
            self.spun_before = spare.seconds()
        elif spare.seconds() - self.spun_before > LONGEST_SPIN:
            if starts := [job.start_ns for job in self.run.jobs if job.name not in self.processes]:
                print(f"A command spins for the {(min(starts) - self.now_ns()) / 1e9:.0f} seconds "
                      'of the guest\'s until the next one\'s "start"; an earlier one is quicker',
                      flush=True)
                self.spun_before = math.inf
            else:
                self.spinning = True

    def schedule(self) -> None:
        self.events.enterabs(0, 2, self.tick)
        if self.run.network.programs and spare.exists():
            self.events.enterabs(0, 2, self.watch_spinning)
        for fault in self.run.faults:
            self.injector.add(fault)
        for job in self.run.jobs:
            if job.listens:
                self.start_server(job)
            else:
                self.events.enterabs(job.start_ns, 1, self.start_job, (job,))
            self.events.enterabs(job.stop_ns, not job.listens, self.stop_job, (job.name,))

    def keep_schedule(self) -> None:
        """Until the workloads are done; with none to wait for, until the time is up."""
        open_ended = not self.awaited
        while (open_ended or self.awaited) and self.now_ns() < self.run.duration_ns and \
                not self.spinning:
            wait_ns = min(self.events.run(blocking=False) or 0,
                          self.run.duration_ns - self.now_ns())
            poller = select.poll()
            for fd in self.readers:
                poller.register(fd, select.POLLIN)
            for fd, _ in poller.poll(max(wait_ns, 0) / 1e6):
                self.readers.pop(fd)()
        self.cpu.append([self.now_ns(), counters.cpu_times()])

    def silence_hosts(self) -> None:
        """A socket goes on sending after its program has ended."""
        for name in self.processes:
            self.stop_job(name)
        for node in self.lab.nodes.values():
            if node.kernel_dev:
                system.set_link("", node.kernel_dev, up=False)
            if node.dev and self.lab.namespaced:
                system.drop_address(node.netns, node.dev)
            elif node.dev and node.netns:
                system.set_link(node.netns, node.dev, up=False)

    def collect_jobs(self) -> None:
        for process in self.processes.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(5)
        if self.captures:
            time.sleep(1.5)     # tcpdump reads once a second
        for process in self.captures:
            stop(process, signal.SIGINT)
            process.wait()

    def __call__(self) -> dict[str, Any]:
        self.start_captures()
        cued = [self.start_roce()] if self.run.streams else []
        own_pairs = counters.queue_pairs(self.lab) if cued and self.run.meters else []
        cued.append(self.start_recorder())
        self.schedule()
        backlog_drops = counters.backlog_drops()

        _forget_the_boot()
        self.start_ns = time.monotonic_ns() + LEAD_NS
        epoch_ns = time.time_ns() - self.now_ns()
        for program in cued:
            program.tell(self.start_ns)
        try:
            with spare.steady_clock() if self.run.network.programs else contextlib.nullcontext():
                self.keep_schedule()
        finally:
            self.injector.close()
        for program in cued:
            program.tell("stop")
        memory = counters.memory_available()
        self.silence_hosts()
        for program in cued:
            program.hear("done")

        seen = {"devices": counters.ports(self.lab, self.crew.directory),
                "rdma": counters.rdma(self.lab), "link_losses": netem.losses(self.run.network),
                "backlog_drops": counters.backlog_drops() - backlog_drops,
                "socket_drops": counters.socket_drops(self.lab), "injected": self.injector.frames,
                "cpu": self.cpu, "jobs": self.jobs, "memory_left": memory, "epoch_ns": epoch_ns,
                "own_pairs": own_pairs, "spinning": self.spinning,
                "other_frames": counters.other_frames(self.lab)}
        self.collect_jobs()
        return seen
