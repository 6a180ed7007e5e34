# SPDX-License-Identifier: GPL-2.0
"""User-Mode Linux gives QEMU's answers, gives the same ones every time, and loses no work."""

import json
import os
import pathlib
import shutil
import signal
import subprocess
from typing import Any

import pytest

from lab import paths
from lab.scenario import scenario
from helpers import HERE, built_in, in_chromium, in_vm, lab, start, wait_for

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", scenario.built_in())
def test_qemu_agrees(name: str) -> None:
    """What follows a loss depends on the scale, and marks on chance."""
    engine, qemu = built_in(name), in_vm(f"{name}-qemu", "run", name, "--kernel", "6.12")
    assert qemu.result["verdict"] == "pass", qemu.output
    assert engine.result["kernel"] != qemu.result["kernel"]
    for run in engine.result["runs"]:
        ours, theirs = engine.metrics(run), qemu.metrics(run)
        assert bool(ours["lost"]) == bool(theirs["lost"])
        if not ours["lost"]:
            slack = 0.15 if ours["cnps"] else 0.01
            for figure in "rate", "completion":
                assert ours[figure] == pytest.approx(theirs[figure], rel=slack), (run, figure)
            # A queue grows by whole frames, and a fault meets the senders' bursts by chance.
            slack = 0.15 if engine.result["runs"][run]["faults"] else slack
            assert ours["peak_queue"] == pytest.approx(theirs["peak_queue"], rel=slack, abs=4200)
            assert ours["paused"] == pytest.approx(theirs["paused"], abs=0.02)


def figures(name: str, *args: str, of: str = "ecn-before-pfc") -> Any:
    result = in_vm(name, "run", of, *args).result
    for run in result["runs"].values():
        del run["machine"]
    return result


def test_a_seed_gives_the_same_result_under_any_load() -> None:
    first = figures("seed-1", "--jobs", "1")
    assert first == figures("seed-1-again", "--jobs", "2")
    other = figures("seed-2", "--set", "topology.seed=2")
    assert first["runs"]["main"]["flows"] != other["runs"]["main"]["flows"]


def test_a_seed_gives_the_same_result_after_any_boot(tmp_path: pathlib.Path,
                                                     monkeypatch: pytest.MonkeyPatch) -> None:
    """Another machine's programs take other times. Spraying magnifies any difference."""
    usual = figures("boot-usual", of="load-balancing")
    packer = tmp_path / "cpio"
    packer.write_text("#!/bin/sh\nsed -i '/^cd /i [ -e /none ] || sleep 0.0333' init\n"
                      f'cp init {tmp_path}\nexec {shutil.which("cpio")} "$@"\n')
    packer.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert figures("boot-slow", of="load-balancing") == usual
    assert "sleep 0.0333" in (tmp_path / "init").read_text()


def test_a_scale_within_the_clocks_steps_is_invalid() -> None:
    assert in_vm("engine-full-speed", "run", "incast", "--scale", "1").status == 3


def test_faults_signals_threads_and_forks_keep_the_fp_registers() -> None:
    """uml.patch fetches them only when it must."""
    assert subprocess.check_output([f"{paths.SCRIPTS}/vm/run", "--kernel", "uml", "--counted",
                                    f"{HERE}/fp-registers"]) == b"0x400 0x800 0xc00 0x800\n"


def test_256_hosts() -> None:
    outcome = in_vm("256-hosts", "run", f"{HERE}/large.yaml", "--set", "leaves=16", "--set",
                    "each=16", "--set", "to=h17..h256, h1..h16")
    assert outcome.result["verdict"] == "pass", outcome.output
    large, small = (outcome.result["runs"][name] for name in ("main", "tenth"))
    assert [flow["bytes"] for flow in large["flows"]] == [128 * 1024] * 256
    assert (large["summarised"], small["summarised"], len(large["ports"])) == (True, False, 640)
    assert sum(bool(port["qdisc"]) for port in large["ports"].values()) in range(32, 65)
    assert large["ports"][large["origin"]["port"]]["series"]["queue"]
    assert max(max(used) for port in large["ports"].values() if port["pauses"]
               for used in port["series"]["buffer"].values()) > 60 * 1024
    assert large["machine"]["setup_memory"] < 256 * 2**21

    applied = pathlib.Path(outcome.directory, "main.applied.txt").read_text()
    assert applied.count(" root lossless ") == 640
    report = f"{outcome.directory}/report.html"
    assert os.path.getsize(report) < 2**20
    assert [width > 0 for alt, width, _ in in_chromium(report)["images"]
            if alt == "Leaves and spines"] == [True]


def guests(temporary: pathlib.Path) -> list[str]:
    return subprocess.run(["pgrep", "-f", f"initrd.{temporary}/"], capture_output=True,
                          text=True).stdout.split()


@pytest.mark.parametrize("kernel", ["uml", "6.12"])
def test_nothing_outlives_a_lab_that_is_killed(tmp_path: pathlib.Path, kernel: str) -> None:
    temporary = tmp_path / "tmp"
    with start(temporary, "run", "victim-flow", "--kernel", kernel, "--set", "duration=10s",
               "--out", f"{tmp_path}/out") as running:
        wait_for(lambda: any("sch_lossless" in log.read_text() for log in temporary.glob("*/log")))
        assert guests(temporary)
        running.kill()
    wait_for(lambda: not guests(temporary) and not os.listdir(temporary))


def test_a_sweep_goes_on_where_it_was_interrupted(tmp_path: pathlib.Path) -> None:
    sweep = ["sweep", "headroom", "configured=5m,100m,200m", "--vm", "--jobs", "1",
             "--out", f"{tmp_path}/out"]
    first = tmp_path / "out/1-5m/result.json"
    with start(tmp_path / "tmp", *sweep) as running:
        wait_for((tmp_path / "out/.ended").exists)
        running.send_signal(signal.SIGTERM)
    assert (running.returncode, os.listdir(tmp_path / "tmp")) == (128 + signal.SIGTERM, [])
    written = first.stat().st_mtime_ns

    said = lab(*sweep).stdout
    assert "Going on after 1 of 3 values" in said and "Run 4 of 4" in said
    assert first.stat().st_mtime_ns == written
    points = json.loads((tmp_path / "out/result.json").read_text())["points"]
    assert [point["value"] for point in points] == ["5m", "100m", "200m"]
    assert not (tmp_path / "out/.ended").exists()


def test_each_guest_keeps_to_a_cpu_of_its_own(tmp_path: pathlib.Path) -> None:
    temporary, allowed = tmp_path / "tmp", os.sched_getaffinity(0)
    with start(temporary, "run", "victim-flow", "--vm", "--jobs", "2", "--set", "duration=10s",
               "--out", f"{tmp_path}/out") as running:
        wait_for(lambda: sum("sch_lossless" in log.read_text()
                             for log in temporary.glob("*/log")) == 2)
        cpus = [os.sched_getaffinity(int(file.read_text())) for file in temporary.glob("*/guest")]
        running.terminate()
    assert [len(each) for each in cpus] == [1, 1]
    assert len(set.union(*cpus) & allowed) == min(2, len(allowed))
