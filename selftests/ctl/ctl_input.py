#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Files as people bring them, files that are wrong, and files that are too much."""

import functools
import gzip
import json
import os
import re
import resource
import subprocess

from lib.ctl import PROGRAM, SAMPLES, Imported, check_refused, config_db, ctl, output, sample
from lib.files import built, saved
from lib.ktap import add_case, case, cases, check, equal, main, need_program, note, within

PROMPTS = {"eos-roce.cfg": "leaf1#", "nvue.txt": "cumulus@spine1:mgmt:~$ ",
           "nvue-status.txt": "cumulus@spine2:mgmt:~$ ", "mlnx_qos.txt": "[root@host1 ~]# ",
           "config_db.json": "admin@leaf2:~$ ", "nxos.cfg": "leaf5# ",
           "junos.conf": "me@leaf6> ", "os10.cfg": "leaf7# ", "sonic-cli.cfg": "leaf8# ",
           "comware.cfg": "<leaf9>", "vrp.cfg": "[~leaf10]", "nvue-startup.yaml": "me@sw:~$ ",
           "dcb.txt": "$ "}
# A name in another case is not the built-in one, and in YAML indentation is the syntax.
NOT_FOR = {"junos.conf": ["upper_case"], "vrp.cfg": ["upper_case"],
           "nvue-startup.yaml": ["flat"]}


def paged(mark):
    return lambda text: "".join(mark * (n % 4 == 3) + line
                                for n, line in enumerate(text.splitlines(True)))


def indented(space):
    return lambda text: re.sub(r"(?m)^[ \t]+", lambda old: space * len(old[0]), text)


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "cr_crlf": lambda text: text.replace("\n", "\r\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "powershell": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf16_be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf16_no_bom": lambda text: text.encode("utf-16-le"),
    "utf32": lambda text: text.encode("utf-32"),
    "latin_1": lambda text: f"# Büro\n{text}".encode("latin-1"),
    "gbk": lambda text: f"# 上行链路\n{text}".encode("gbk"),
    "title": lambda text: f"Leaf 2, after the upgrade\n=========\n\n{text}",
    "zero_padded": lambda text: text + "\0" * 40,
    "no_last_newline": str.rstrip,
    "blank_lines": lambda text: "\n" + text.replace("\n", "  \n\n"),
    "tabs": indented("\t"),
    "flat": indented(""),
    "shifted": lambda text: re.sub("(?m)^", "    ", text),
    "no_break_spaces": lambda text: text.replace(" ", "\xa0"),
    "upper_case": str.upper,
    "lower_case": str.lower,
    "pager_line": paged(" --More-- \n"),
    "pager_erased": paged("\x1b[7m --More-- \x1b[m\r\x1b[K"),
    "pager_backspaced": paged("--More--" + "\b" * 8 + " " * 8 + "\b" * 8),
    "more_percent": paged("--More--(42%)\r             \r"),
    "markdown": lambda text: f"```\n{text}```\n",
    "colours": lambda text: re.sub(r"(?m)^(.+)$", "\x1b[01;32m\\1\x1b[00m", text),
}


def options_of(content):
    return {name.lower(): port["options"] for name, port in Imported(content).ports.items()}


def same_as_clean(name):
    text = sample(name)
    want = options_of(text)
    for form, change in FORMS.items():
        if form not in NOT_FOR.get(name, ()):
            equal(options_of(change(text)), want, form)
    prompt = PROMPTS[name]
    equal(options_of(f"{prompt}show it\n{text}{prompt}\n"), want, "between prompts")


for name in PROMPTS:
    add_case(f"same_as_clean.{name}", same_as_clean, name)


def after_a_change(content):
    path = saved(content)
    commands = output("change", "--set", "mtu 4200 class 3 ecn min 320k max 960k", path)
    return options_of(output("merge", path, saved(commands)))


def changes_like_clean(name):
    """JSON is merged by its keys, which SONiC takes in one case only."""
    text, prompt = sample(name), PROMPTS[name]
    want = after_a_change(text)
    check(want != options_of(text), "nothing changed")
    unfit = ["upper_case", "lower_case"] if name == "config_db.json" else NOT_FOR.get(name, ())
    for form, change in FORMS.items():
        if form not in unfit:
            equal(after_a_change(change(text)), want, form)
    equal(after_a_change(f"{prompt}show it\n{text}{prompt}\n"), want, "between prompts")


for name in sorted(PROMPTS.keys() - {"nvue-status.txt", "mlnx_qos.txt", "dcb.txt"}):
    add_case(f"changes_like_clean.{name}", changes_like_clean, name)


@case
def a_change_comes_before_the_end_of_yaml():
    text = sample("nvue-startup.yaml")
    equal(after_a_change(f"---\n{text}...\n"), after_a_change(text))


STRUCTURED = {"json": ("config_db.json",), "yaml": ("nvue-startup.yaml",)}


@cases(**STRUCTURED)
def the_data_is_found_in_a_log_and_below_any_title(name):
    text, prompt = sample(name), PROMPTS[name]
    for above in ("spine1:\n", "Switch: leaf2\nRack: 4\nSaved: Monday\nTicket: 123\n", "!RANCID\n",
                  f"login as: admin\nno warranty\n{prompt}ls\ntotal 4\n{prompt}cat it\n"):
        for below in "", f"{prompt}show lldp table\nLocalPort Device\n{prompt}exit\nlogout\n":
            equal(options_of(above + text + below), options_of(text), above + below)


@cases(json=("config_db.json", "sudo config interface mtu Ethernet0 1500\n"),
       yaml=("nvue-startup.yaml", "NV SET interface swp1 link mtu 9000\n"))
def a_title_is_noted_and_a_setting_is_no_title(name, command):
    text, prompt = sample(name), PROMPTS[name]
    said = ctl("import", saved(f"Leaf 2\n{text}")).stderr
    check(":1: assumed: this is a title or a log; 1 line is not read" in said, said)
    for mixed in (command + text, f"{command}{prompt}\n{text}", f"{text}{prompt}\n{command}",
                  text + prompt + command):
        done = ctl("import", saved(mixed))
        check(done.returncode == 2 and "outside the file's data" in done.stderr, done.stderr)


@cases(**STRUCTURED)
def a_stray_prompt_does_not_end_the_data(name):
    lines = sample(name).splitlines(True)
    strayed = "".join([*lines[:20], f"{PROMPTS[name]}\n", *lines[20:]])
    equal(options_of(strayed), options_of(sample(name)))


@case
def json_in_another_dialects_log_is_not_sonics():
    text = sample("eos-roce.cfg")
    log = text + 'leaf1#show version | json\n{\n    "PORT": {}\n}\n'
    equal(options_of(log), options_of(text))


@case
def json_without_its_first_line_is_not_passed_over_in_a_folder():
    path = saved(sample("config_db.json")[1:], "leaf2.json")
    check("this is not JSON" in output("check", os.path.dirname(path), status=1), "a finding")


@case
def yaml_without_its_first_line_has_no_title():
    text = "    interface:\n      swp9:\n        link:\n          mtu: 4000\n"
    done = ctl("import", saved(text + sample("nvue-startup.yaml")))
    check(done.returncode == 2 and "this is not YAML" in done.stderr, done.stderr)


@case
def no_second_json_is_passed_over():
    text = sample("config_db.json")
    done = ctl("import", saved(f"{text}admin@leaf2:~$ cat more\n{text}"))
    check(done.returncode == 2 and "end of file expected" in done.stderr, done.stderr)


@cases(after_a_variable=("DEV=eth0\n",), first=("#!/bin/bash\n",))
def a_scripts_test_is_no_json_when_it_comes(start):
    command = "mlnx_qos -i eth0 --pfc 0,0,0,1,0,0,0,0 --trust dscp\n"
    equal(options_of(f'{start}[ "$(id -u)" = 0 ] || exit 1\n{command}'), options_of(command))


@case
def the_dashes_of_yaml_are_no_title():
    text = sample("nvue-startup.yaml")
    spread = "--- # saved\n" + text.replace("- header:", "-\n  header:")
    equal(options_of(spread), options_of(text))
    check("a title" not in ctl("import", saved(spread)).stderr, "no title is noted")


@cases(eos=("eos-roce.cfg", "leaf1(config-if-Et1/1)#"), nvue=("nvue.txt", "cumulus@sw:~$ sudo "))
def typed_at_a_prompt(name, prompt):
    text = re.sub(r"(?s)banner.*EOF\n", "", sample(name))
    equal(options_of(re.sub("(?m)^ *(?=.)", prompt, text)), options_of(text))


@case
def json_numbers_and_lists():
    text = sample("config_db.json", '"pfc_enable": "3"', '"pfc_enable": [3]', '"true"', "true",
                  '"100000"', "1e5")
    text = re.sub(r': "(-?\d+)"', r": \1", text)
    equal(options_of(text), options_of(config_db()))
    equal(options_of(json.dumps(json.loads(text))), options_of(config_db()), "on one line")


def changed(name, old, new, cause):
    """The refusal has to name the line of the change."""
    text = sample(name)
    return sample(name, old, new), text[:text.index(old)].count("\n") + 1, cause


def cut(name, end, cause):
    text = sample(name)
    text = text[:text.index(end) + len(end)]
    return text, len(text.splitlines()), cause


@cases(
    eos_no_profile=changed("eos-roce.cfg", "service-profile ROCE", "service-profile GONE",
                           "no qos profile GONE"),
    eos_no_mmu=changed("eos-roce.cfg", "interface-profile ROCE-MMU", "interface-profile X",
                       "no MMU queue profile X"),
    eos_tos=changed("eos-roce.cfg", "dscp 8 9", "dscp 106 9", "ToS 106 is DSCP 26"),
    eos_percent=changed("eos-roce.cfg", "percent 95", "percent 195", "195 .* 0 to 100"),
    eos_comma=changed("eos-roce.cfg", "timeout 0.2", "timeout 0,2", "0,2 is not a number"),
    eos_unit=changed("eos-roce.cfg", "512 kbytes", "512 pages", "pages is not one of bytes"),
    eos_order=changed("eos-roce.cfg", "512 kbytes", "900 kbytes", "min exceeds max"),
    eos_huge=changed("eos-roce.cfg", "768 kbytes", "4096 mbytes", "max 4g, but the qdisc takes"),
    eos_span=changed("eos-roce.cfg", "Ethernet2/1", "Ethernet2/1-4/4", "depends on the switch"),
    eos_cut_line=cut("eos-roce.cfg", "maximum-thr", "cut off"),
    eos_cut_end=cut("eos-roce.cfg", "   speed 100g-4\n", 'cut off before its "end"'),
    eos_cut_banner=cut("eos-roce.cfg", "ticket\n", "within a banner"),
    eos_which=("qos profile A\nqos profile B\n", 2, "several profiles, and no interface"),
    nvue_no_profile=changed("nvue.txt", "pfc-watchdog state enable", "pfc profile GONE",
                            "no profile GONE"),
    nvue_value=changed("nvue.txt", "probability 25", "probability 0.25", "0.25 is not a whole"),
    nvue_unset=changed("nvue.txt", "set qos pfc-watchdog robustness 4", "unset qos pfc-watchdog",
                       "nv config show -o commands"),
    nvue_cut=cut("nvue.txt", "max-threshold", "cut off"),
    nvue_yaml=("- set:\n    qos: [\n", 3, "not YAML"),
    nvue_alias=("- set:\n    a: &a {}\n    b: *a\n", 3, "aliases are not followed"),
    status_cut_keys=cut("nvue-status.txt", "tx-enabled        yes\n", "cut off: it has no mode"),
    status_cut_table=cut("nvue-status.txt", "strict priority\n", "table is cut off"),
    status_no_unit=changed("nvue-status.txt", "1.25 MB", "1.25", "before its unit"),
    mlnx_cut_row=cut("mlnx_qos.txt", "enabled     0   0   0", "cut off after 3 of its 8"),
    mlnx_cut_classes=cut("mlnx_qos.txt", "priority:  3\n", "no class has priority 6"),
    mlnx_trust=changed("mlnx_qos.txt", "state: dscp", "state: both", "both is not one of"),
    sonic_no_scheduler=changed("config_db.json", '"scheduler": "roce"', '"scheduler": "gone"',
                               r"no SCHEDULER\|gone"),
    sonic_no_pool=changed("config_db.json", 'ingress_lossless_pool",\n            "size": "1',
                          'p", "size": "1', r"no BUFFER_POOL\|p"),
    sonic_wrong_table=changed("config_db.json", '"scheduler": "roce"',
                              '"scheduler": "[QUEUE|roce]"', "should refer to SCHEDULER"),
    sonic_no_port=changed("config_db.json", '"Ethernet4|3"', '"Ethernet5|3"', "no port Ethernet5"),
    sonic_overlap=changed("config_db.json", '"Ethernet4|4-5"', '"Ethernet4|3-5"', "overlaps"),
    sonic_twice=changed("config_db.json", '"weight": "80"', '"weight": "80", "weight": "8"',
                        "duplicate .* either value"),
    sonic_number=changed("config_db.json", '"250000"', '"250,000"', "250,000 is not a whole"),
    sonic_syntax=changed("config_db.json", '"weight": "80"', "weight: 80", "not JSON"),
    sonic_cut=cut("config_db.json", '"weight": "80"\n', "cut off"),
    patch=([{"op": "add", "path": "/PORT"}], 1, "a list, such as a patch"),
    other_json=({"name": "package"}, 1, "none of SONiC's"),
    prose=("Dear all,\nthe switch is fine.\n", 1, "neither this line nor a later one"),
    binary=(b"\xd4\xc3\xb2\xa1\x02\x00\x04" + bytes(9) + b"\xff\xff\0\0\1\0\0\0", None, "not text"),
    compressed=(gzip.compress(b"qos profile P\n"), None, "compressed"),
    empty=(" \n", None, "empty"))
def refused(content, line, cause):
    path = saved(content)
    for options in ([], ["--json"]):
        check_refused(ctl("import", *options, path),
                      f"^{path}{f':{line}' if line else ''}: error: .*{cause}")


@cases(eos=("eos-roce.cfg", "qos map dscp 26 to traffic-class 1"),
       nvue=("nvue.txt", "nv set qos roce mode lossy"))
def a_command_behind_a_timestamp_is_not_lost_silently(name, command):
    got = Imported(f"12:00:01 {command}\n" + sample(name), status=1)
    equal((got.ports, got.noted()[f"12:00:01 {command}"]),
          (Imported(sample(name)).ports, "unknown"))


@cases(number=("bandwidth percent 9",), unrelated=("ipv6 ena",))
def a_last_line_may_be_half(last):
    text = f"interface Ethernet1\ntx-queue 0\nno priority\nbandwidth percent 5\n{last}"
    equal([Imported(text + end).noted() for end in ("", "\n")], [{last: "warning"}, {}])


@case
def a_flat_file_after_an_indented_one():
    flat = "interface Ethernet2\ndescription uplink\nqos trust dscp\n"
    got = Imported("interface Ethernet1\n   qos trust cos\n", flat)
    equal((got["Ethernet2"]["trust"], got.noted()), ("dscp", {}))


@case
def a_cut_file_after_an_excerpt():
    excerpt = "! Command: show running-config section qos\nqos map dscp 26 to traffic-class 3\n"
    text, _, cause = cut("eos-roce.cfg", "   speed 100g-4\n", 'cut off before its "end"')
    check_refused(ctl("import", saved(excerpt), saved(text)), cause)


@cases(port=(["import", "--port", "swp9", SAMPLES / "nvue.txt"], "no port swp9; .*: swp1 swp2$"),
       file=(["import", SAMPLES / "gone"], "gone: error: cannot open"),
       directory=(["import", SAMPLES], "cannot read it"),
       mixed=(["import", SAMPLES / "nvue.txt", SAMPLES / "mlnx_qos.txt"], "mlnx_qos, not nvue"),
       forced=(["import", "--from", "eos", SAMPLES / "nvue.txt"], "nvue, not eos"),
       vendor=(["import", "--from", "ios", SAMPLES / "nvue.txt"], "write eos, nxos"),
       rate=(["import", "--rate", "100G", SAMPLES / "nvue.txt"], "100G.*100gbit"),
       no_file=(["import"], "needs something to read"),
       command=(["impart"], 'no command "impart"'),
       option=(["import", "--frob"], "no option --frob"),
       not_its_option=(["show", "--rate", "1gbit"], "show has no option --rate"),
       no_value=(["import", "--port"], "--port needs a value"),
       interval=(["show", "--watch", "--interval", "2"], "needs its unit, such as 2s"),
       namespace=(["-n", "no such name", "show"], "cannot open namespace"))
def usage(args, cause):
    check_refused(ctl(*args), cause)


@case
def a_full_disk_is_an_error():
    need_program(PROGRAM)
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM, "import", SAMPLES / "nvue.txt"], stdout=full,
                              stderr=subprocess.PIPE, text=True)
    equal((done.returncode, "cannot write" in done.stderr), (2, True))


@cases(command=("a;reboot",), substitution=("$(id)",), words=("a root pfifo",),
       line=("a\nqdisc del",), option=("-force",), escape=("a\x1b[2J",), quote=('a"b\\',),
       long=("Ethernet10000000",))
def a_name_stays_text(name):
    path = saved({"PORT": {name: {"speed": "1000"}}})
    for command in (["import"], ["export", "--to", "dcb"]):
        done = ctl(*command, path)
        check_refused(done, "--port|--dev")
        check("\x1b" not in done.stderr, done.stderr)
    check(re.fullmatch(r"[\w ,:-]+\n", output("import", "--port", name, path)), "a strange word")
    equal(list(Imported(path.read_text()).ports), [name])
    check("\x1b" not in output("check", path, status=1), "an escape in a finding")


def sonic_of(count):
    db = config_db(DEVICE_NEIGHBOR={})
    names = [f"Ethernet{n}" for n in range(count)]
    for table in ("PORT", "PORT_QOS_MAP", "PFC_WD", "QUEUE", "BUFFER_PG"):
        db[table] = {key.replace("Ethernet0", name): value for name in names
                     for key, value in db[table].items() if key.startswith("Ethernet0")}
    db["CABLE_LENGTH"] = {"LAB": dict.fromkeys(names, "30m")}
    return db


def eos_of(count):
    return sample("eos-roce.cfg") + "".join(
        f"interface Ethernet{n}\n   service-profile ROCE\n   dcbx mode ieee\n"
        for n in range(count - 2))


def nvue_of(count):
    return "".join(f"nv set qos pfc P{n} switch-priority 3\n"
                   f"nv set interface swp{n} qos pfc profile P{n}\n" for n in range(count))


def mlnx_qos_of(count):
    return "".join(sample("mlnx_qos.txt", "ens1f0", f"eth{n}") for n in range(count))


def capped(*args, program=PROGRAM):
    """With 256 MiB for its data."""
    need_program(program)
    return subprocess.run(
        [program, *args], capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (256 << 20,) * 2))


def counted(*args):
    """The result, and the number of basic blocks that it took."""
    done = capped(*args, program=built("ctl/counted"))
    done.stderr, _, steps = done.stderr.rpartition("steps: ")
    return done, int(steps)


@functools.cache
def import_steps(make, count):
    done, steps = counted("import", saved(make(count)))
    equal((done.returncode, len(done.stdout.splitlines())), (0, count), done.stderr[:200])
    return steps


@cases(sonic=(sonic_of,), eos=(eos_of,), nvue=(nvue_of,), mlnx_qos=(mlnx_qos_of,))
def ten_times_the_ports(make):
    steps = [import_steps(make, count) for count in (100, 1000)]
    note(f"100 ports: {steps[0]} steps; 1000: {steps[1]}")
    within(steps[1] / steps[0], 5, 11, "the ratio, which would be 100 if it were quadratic")


@cases(size=(lambda: " " * ((16 << 20) + 1), "larger than the 16 MiB"),
       nesting=(lambda: '{"PORT":' + "[" * 1000000, "deeper than the 2048 levels"),
       values=(lambda: '{"PORT":[' + "{}," * 5000000 + "{}]}", "192 MiB"),
       line=(lambda: "qos profile " + "P" * 70000, "longer than the 65536 bytes"),
       ports=(lambda: sonic_of(4097), "more than the 4096 ports"),
       range=(lambda: "interface Ethernet1-4000000000\n", "more than the 4096 ports"),
       ranges=(lambda: "nv set interface swp1-4000 link mtu 1500\n" * 9999, "1048576 times"),
       notes=(lambda: "qos profile P\n" + f"dcbx {'x' * 20}\n" * 600000, "192 MiB"))
def limits(make, cause):
    done, steps = counted("import", saved(make()))
    check_refused(done, cause)
    largest = import_steps(sonic_of, 4096)
    note(f"{steps} steps; the largest switch takes {largest}")
    within(steps / largest, 0, 10, "steps, over those of importing the largest switch")


@case
def an_endless_file():
    check_refused(capped("import", "/dev/zero"), "larger than the 16 MiB")


main(kernel=False)
