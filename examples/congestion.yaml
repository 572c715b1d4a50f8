# netsuite run examples/congestion.yaml --nodes all --disruptive
name: congestion
description: How much heavy traffic on four fifths of the nodes slows the other fifth.
vars:
  tasks_per_node: 1 # one for each NIC, then a typical count; every core gives the strongest signal
  seed: ""          # --set seed=N repeats the placement of an earlier run
  min_bandwidth: none
  max_impact: 2
  max_tail_impact: 5
defaults:
  tasks_per_node: $tasks_per_node
  disruptive: true
tests:
  - name: isolated # all eight canaries on every node, like GPCNeT's network_test
    builtin: congestion
    with: {mode: isolated, seed: $seed}
    expect: [{metric: bandwidth_isolated, min: $min_bandwidth}]
  - name: impact # like its network_load_test
    builtin: congestion
    with: {seed: $seed}
    expect:
      - {metric: latency_impact, max: $max_impact}
      - {metric: bandwidth_impact, max: $max_impact}
      - {metric: allreduce_impact, max: $max_impact}
      - {metric: latency_impact_p99, max: $max_tail_impact}
      - {metric: load_held, min: 90%}
