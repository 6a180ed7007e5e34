# SPDX-License-Identifier: GPL-2.0
version: 1
name: victim-flow
description: >
  A flow shares a link with an incast, but not its receiver. The pauses that the incast sets off
  stop the victim too, and more senders elsewhere make that worse. With DCQCN it gets what the
  others leave, and more senders take nothing from it. After Zhu et al., SIGCOMM 2015, at their speed
  and with their DCQCN parameters; t1a and t1b stand for the two uplinks of their first switch.

params:
  dcqcn: dcqcn np 3 rp 3
  ecn: min 5k max 200k probability 1%
  xoff: 300k
  connections: 4
  senders: h1..h6
  demand: none    # the most that the victim tries to send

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
    vs:
      qdisc: class 3 max-rate ${demand}
    h1:
    h2:
    h3:
    h4:
    h5:
    h6:
    r:
    vr:
    t1a: {kind: switch}
    t1b: {kind: switch}
    core: {kind: switch}
  links:
    - endpoints: ["vs:eth0", "t1a:swp1"]
    - endpoints: ["h1:eth0", "t1a:swp2"]
    - endpoints: ["h2:eth0", "t1a:swp3"]
    - endpoints: ["h3:eth0", "t1b:swp1"]
    - endpoints: ["h4:eth0", "t1b:swp2"]
    - endpoints: ["t1a:up", "core:swp1"]
    - endpoints: ["t1b:up", "core:swp2"]
    - endpoints: ["h5:eth0", "core:swp3"]
    - endpoints: ["h6:eth0", "core:swp4"]
    - endpoints: ["r:eth0", "core:swp5"]
    - endpoints: ["vr:eth0", "core:swp6"]

duration: 25ms
warmup: 15ms
workloads:
  incast: {type: roce, from: "${senders}", to: r, connections: "${connections}"}
  victim: {type: roce, from: vs, to: vr, connections: "${connections}"}

runs:
  main: {title: "DCQCN, 6 senders"}
  dcqcn-four:
    title: DCQCN, 4 senders
    set: {senders: h1..h4}
  four:
    title: PFC alone, 4 senders
    set: {dcqcn: "", duration: 3ms, warmup: 1ms, senders: h1..h4}
  control:
    title: PFC alone, 6 senders
    set: {dcqcn: "", duration: 3ms, warmup: 1ms}

expect:
  With DCQCN the victim keeps its 20 Gbit/s: rate(victim) >= 20gbit
  Two more senders take nothing from it: rate(victim) >= 95% * dcqcn-four.rate(victim)
  No packet is lost: lost == 0
  Under PFC alone four senders halve its rate: four.rate(victim) <= 11gbit
  Two more senders, which share no link with it, halve it again: control.rate(victim) <= 5.5gbit
