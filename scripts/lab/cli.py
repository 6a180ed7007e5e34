# SPDX-License-Identifier: GPL-2.0
"""The command line."""

import argparse
import gc
import os
from typing import TYPE_CHECKING, Any

from .agent import lifecycle, system
from .errors import ERROR_STATUS, LabError, Place, complain
from .kept import client, messages
from .running import by_hand, tools

if TYPE_CHECKING:
    from .planning.target import Target
    from .scenario.scenario import Setting

STATUS = {"pass": 0, "fail": 1, "error": ERROR_STATUS, "invalid": 3}
TRIALS, MOST_TRIALS = 60, 2000

# Imports and plans make many objects and little garbage; Python would look for it every 700.
GC_THRESHOLD = 100_000

# "rehearse" and "tune" pass them on to "losslessctl check".
CHECK_OPTIONS = {"link": ("FILE:PORT=FILE:PORT", "a link that the folder does not show"),
                 "roce-dscp": ("D", "RoCE's DSCP; default: the hosts' own, or else 26"),
                 "ignore": ("RULE", "a rule of check's that is not to count")}


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise argparse.ArgumentTypeError(f'"{text}" is not KEY=VALUE')
    return key, value


def split_values(text: str) -> list[str]:
    """A comma within [ ] or { } belongs to the value."""
    values: list[str] = []
    for part in text.split(","):
        if values and sum(map(values[-1].count, "[{")) > sum(map(values[-1].count, "]}")):
            values[-1] += f",{part}"
        else:
            values.append(part)
    return [value.strip() for value in values]


def _settings(args: argparse.Namespace) -> list["Setting"]:
    from .scenario.document import Seq, Text
    from .scenario.scenario import setting

    settings = [setting(key, value) for key, value in args.set]
    if args.scale:
        settings.append((Text.at(Place("--scale"), "scale"), Text.at(Place("--scale"), args.scale)))
    if ports := vars(args).get("pcap"):
        place = Place("--pcap")
        settings.append((Text.at(place, "capture.ports"),
                         Seq(place, (Text.at(place, port) for port in ports))))
    return settings


def _path(args: argparse.Namespace) -> str:
    from .scenario.scenario import find

    return find(args.scenario)


def _target(args: argparse.Namespace) -> "Target":
    from .planning.target import Target

    in_guest = args.vm or args.kernel or vars(args).get("cluster") or os.geteuid() != 0
    return Target(bool(in_guest), args.kernel or "")


def _check_options(args: argparse.Namespace) -> list[str]:
    return [word for option in CHECK_OPTIONS for value in vars(args)[option.replace("-", "_")]
            for word in (f"--{option}", value)]


def _jobs(text: str) -> int:
    if not text.isascii() or not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'"{text}" is no number of guests; write 1 or more')
    return int(text)


def _trials(text: str) -> int:
    if not text.isascii() or not text.isdecimal() or not 1 <= int(text) <= MOST_TRIALS:
        raise argparse.ArgumentTypeError(f'"{text}" is no number of trials; write 1 to '
                                         f"{MOST_TRIALS}")
    return int(text)


def _list(args: argparse.Namespace) -> None:
    from .scenario import document, scenario

    for name, path in scenario.built_in().items():
        print(f"{name:16}{document.load(path)['description'].split('. ')[0].strip()}")


def _check(args: argparse.Namespace) -> None:
    from .running import experiment

    prepared = experiment.prepare(_path(args), _settings(args), _target(args))
    experiment.check_runnable(prepared)
    print(experiment.describe(prepared))


def _run(args: argparse.Namespace) -> int:
    from .commands.run import run

    return STATUS[run(_path(args), _settings(args), _target(args), args.out, args.jobs)]


def _sweep(args: argparse.Namespace) -> int:
    from .commands.sweep import sweep

    axes = [(key, split_values(values)) for key, values in args.values]
    return STATUS[sweep(_path(args), _settings(args), axes, _target(args), args.out, args.jobs,
                        args.cluster or "")]


def _tune(args: argparse.Namespace) -> int:
    tools.install_packages("tune")
    from .analysis.ranking import Criterion
    from .commands.tune import Brief, tune

    figure = args.maximise or args.minimise
    request = Brief(args.vary, figure and Criterion(figure, bool(args.maximise)), args.trials,
                    _check_options(args))
    path = args.scenario if os.path.isdir(args.scenario) else _path(args)
    return STATUS[tune(path, _settings(args), request, _target(args), args.out, args.jobs,
                       args.cluster or "")]


def _work(args: argparse.Namespace) -> None:
    from .running import parcel

    parcel.work()


def _rehearse(args: argparse.Namespace) -> int:
    from .commands.rehearse import rehearse

    return STATUS[rehearse(args.folder, _check_options(args), _settings(args), _target(args),
                           args.out, args.jobs)]


def _up(args: argparse.Namespace) -> None:
    from .commands.up import up

    up(_path(args), _settings(args), _target(args), args.machine or "")


def _exec(args: argparse.Namespace) -> int:
    if not args.command:
        raise LabError(f"name a command, as in: lossless-lab exec {args.node} bash")
    if keeper := messages.connect():
        return client.ask(keeper, "execute", args.node, args.command)
    by_hand.execute(args.node, args.command, dict(os.environ))


def _inject(args: argparse.Namespace) -> int:
    options = {key: value for key, value in vars(args).items()
               if key in ("duration", "priority", "quanta") and value}
    if keeper := messages.connect():
        return client.ask(keeper, "inject", args.port, args.action, options)
    by_hand.inject(args.port, args.action, options)
    return 0


def _down(args: argparse.Namespace) -> None:
    if keeper := messages.connect():
        client.down(keeper)
    else:
        by_hand.down()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lossless-lab", description="Rehearse a lossless fabric with real packets.",
        epilog="Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 invalid. See lossless-lab(8).")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Any, text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        sub.set_defaults(do=action)
        return sub

    command("list", _list, "list the built-in scenarios")
    check = command("check", _check, "find the mistakes in a scenario, and make nothing")
    run = command("run", _run, "run a scenario, and write result.json and report.html")
    sweep = command("sweep", _sweep, "run a scenario for each combination of several values")
    tune = command("tune", _tune, "search for better settings, and confirm them")
    up = command("up", _up, "build a scenario's fabric, and leave it up")
    rehearse = command("rehearse", _rehearse,
                       "load the fabric that a folder of configurations makes, and name its faults")
    rehearse.add_argument("folder", metavar="DIR", help="a file for each switch, and for hosts")
    for sub in rehearse, tune:
        sub.set_defaults(vm=True)
        for option, (value, text) in CHECK_OPTIONS.items():
            sub.add_argument(f"--{option}", metavar=value, action="append", default=[], help=text)
    for sub in check, run, sweep, up:
        sub.add_argument("scenario", metavar="SCENARIO", help="a built-in's name, or a YAML file")
    tune.add_argument("scenario", metavar="SCENARIO|DIR",
                      help="a built-in's name, a YAML file, or a folder of configurations")
    for sub in check, run, sweep, tune, up, rehearse:
        sub.add_argument("--scale", metavar="N", help="run N times slower than life")
        sub.add_argument("--set", metavar="KEY=VALUE", type=_assignment, action="append",
                         default=[], help="a parameter, or a path such as topology.cable")
        sub.add_argument("--vm", action="store_true", help="in a guest, as always without root")
        sub.add_argument("--kernel", metavar="K", help="in QEMU: 6.12, 6.1, 7.x or a directory")
    for sub in run, sweep, tune, rehearse:
        sub.add_argument("--jobs", metavar="N", type=_jobs, default=len(os.sched_getaffinity(0)),
                         help="guests at a time; default: the CPUs")
        sub.add_argument("--out", metavar="DIR", help="default: lab-results/NAME")
    for sub in run, sweep:
        sub.add_argument("--pcap", metavar="NODE:PORT", action="append", help="capture there")
    sweep.add_argument("values", metavar="KEY=V1,V2,...", type=_assignment, nargs="+")
    for sub in sweep, tune:
        sub.add_argument("--cluster", metavar="ADDRESS",
                         help="a Dask scheduler, whose workers' threads take the place of --jobs")
    goal = tune.add_mutually_exclusive_group()
    goal.add_argument("--maximise", metavar="FIGURE", help="such as rate or min_rate(victim)")
    goal.add_argument("--minimise", metavar="FIGURE", help="default: completion")
    tune.add_argument("--vary", metavar="KEY=LOW..HIGH", type=_assignment, action="append",
                      default=[], help="default: ECN, the buffer's threshold and DCQCN")
    tune.add_argument("--trials", metavar="N", type=_trials, default=TRIALS,
                      help=f"default: {TRIALS}")
    up.add_argument("--machine", metavar="NAME", help="build only that machine's part")

    execute = command("exec", _exec, "run a command on a node of the lab that is up")
    execute.add_argument("node", metavar="NODE")
    execute.add_argument("command", metavar="COMMAND...", nargs=argparse.REMAINDER)

    inject = command("inject", _inject, "make a port send pauses, or pull its cable")
    inject.add_argument("port", metavar="NODE:PORT")
    inject.add_argument("action", choices=["pause", "storm", "link-down", "link-up"])
    inject.add_argument("--duration", metavar="TIME", help="at full speed; default: without end")
    inject.add_argument("--priority", metavar="P", help="default: 3")
    inject.add_argument("--quanta", metavar="N", help="default: 65535")

    command("down", _down, "remove the lab that is up")
    # Only a cluster's workers use it, so the help leaves it out.
    commands.add_parser("work").set_defaults(do=_work)
    return parser


def main() -> int:
    parser = _parser()
    args = parser.parse_args()
    for name, value in vars(args).items():
        if value == "":
            parser.error(f'the value of "{name}" is empty; give one')
    gc.set_threshold(GC_THRESHOLD)
    system.end_on_signals()
    lifecycle.use_checkout()
    try:
        # Each command imports its libraries itself, after this has installed them.
        if args.do not in (_exec, _inject, _down):
            tools.install_packages("lab")
        if vars(args).get("cluster"):
            tools.install_packages("cluster")
        return int(args.do(args) or 0)
    except ModuleNotFoundError as missing:
        complain(LabError(f"{missing}; install.md in the manual lists what the lab needs"))
        return STATUS["error"]
    except (LabError, OSError) as error:
        complain(error)
        return STATUS["error"]
    finally:
        gc.freeze()     # or Python's exit would search all those objects several times
