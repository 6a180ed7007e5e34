# SPDX-License-Identifier: GPL-2.0
version: 1
name: parking-lot
description: >
  PFC shares a link among ports, and DCQCN among flows. Three senders share a port on the way to
  the receiver, and a fourth has one to itself: it gets half under PFC alone, and a quarter with
  DCQCN. After Zhu et al., SIGCOMM 2015, at their speed and with their DCQCN parameters.

params:
  dcqcn: dcqcn np 3 rp 3
  ecn: min 5k max 200k probability 1%
  xoff: 300k
  # Marks are random. With one queue pair each, the senders stray by 10% for tens of milliseconds.
  # With a dozen each, the queue swings past the ramp, and the link is only 89% full.
  connections: 4

topology:
  speed: 40gbit
  cable: 0m
  defaults:
    kind: host
  kinds:
    host:
      qdisc: ${dcqcn}
    switch:
      qdisc: class 3 ecn ${ecn} buffer 3 xoff ${xoff}
  nodes:
    h1:
    h2:
    h3:
    h4:
    r:
    far: {kind: switch}
    near: {kind: switch}
  links:
    - endpoints: ["h1:eth0", "far:swp1"]
    - endpoints: ["h2:eth0", "far:swp2"]
    - endpoints: ["h3:eth0", "far:swp3"]
    - endpoints: ["far:swp4", "near:swp1"]
    - endpoints: ["h4:eth0", "near:swp2"]
    - endpoints: ["r:eth0", "near:swp3"]

duration: 35ms
warmup: 10ms
workloads:
  shared: {type: roce, from: h1..h3, to: r, connections: "${connections}"}
  alone: {type: roce, from: h4, to: r, connections: "${connections}"}

runs:
  main: {title: PFC and DCQCN}
  control: {title: PFC alone, set: {dcqcn: "", duration: 3ms, warmup: 1ms}}

expect:
  With DCQCN every flow is within 10% of the mean: spread <= 10%
  With DCQCN the link stays full: utilisation(near:swp3) >= 90%
  No packet is lost: lost == 0
  Under PFC alone h4 gets about half of the link: control.rate(alone) >= 45% * control.rate
