# Fails when the network is slower than it used to be. It learns its limits from its own earlier runs: start it
# once with --learn, keep the results folder, and give it the same number of nodes each time.
name: nightly
description: Fails when the network is slower than in earlier runs
vars:
  tolerance: 6% # the least change that counts; a noisy figure gets a wider limit by itself
defaults:
  timeout: 5m
tests:
  - name: latency
    builtin: latency
    sizes: [8, 4KiB]
    expect: [{metric: latency, baseline: history, tolerance: $tolerance}]

  - name: bandwidth
    builtin: bandwidth
    sizes: 1MiB
    with: {window: 16}
    iterations: 50
    expect: [{metric: bandwidth, baseline: history, tolerance: $tolerance}]

  # This one names a slow link. Each pair of hosts has a history of its own, so it learns only where --hosts or
  # a reservation gives the run the same nodes each time.
  - name: links
    builtin: bandwidth
    sizes: 1MiB
    with: {window: 16}
    iterations: 50
    each: pair
    expect: [{metric: bandwidth, baseline: history, tolerance: $tolerance}]

  # The collectives have one task on every node.
  - name: barrier
    builtin: barrier
    expect: [{metric: latency, baseline: history, tolerance: $tolerance}]

  - name: allreduce
    builtin: allreduce
    sizes: [8, 1MiB]
    expect: [{metric: latency, baseline: history, tolerance: $tolerance}]

  - name: alltoall
    builtin: alltoall
    sizes: [8, 128KiB]
    expect: [{metric: latency, baseline: history, tolerance: $tolerance}]
