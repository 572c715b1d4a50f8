# Judges a whole set of nodes: netsuite run acceptance --nodes all --disruptive
# Without limits of your own it compares the nodes with each other, which cannot show that all are slow.
# docs/acceptance.md says how to choose them.
name: acceptance
description: Node health, a scan, OSU, RDMA and congestion, on a whole set of nodes
whole_set: true
vars:
  # Limits; `none` sets none.
  min_bandwidth: none          # MPI, between two nodes
  max_latency: none
  max_collective_latency: none # 8 B, at any task count
  min_rdma_bandwidth: none     # on each rail
  max_rdma_latency: none
  min_loopback_bandwidth: ''   # by default it follows from the link rate
  tolerance: 10%               # of bandwidth, below the peers
  latency_tolerance: 200%      # above the peers
  max_congestion_impact: 2     # loaded over isolated, for the means
  max_congestion_impact_p99: 5
  # The nodes.
  devices: ''                  # how many HCAs each must have
  only_devices: ''
  rdma_optional: true          # false makes a missing HCA an error, not a skip
  # The effort.
  full: false                  # scan all pairs
  max_tasks: 128
  congestion_tasks_per_node: 1 # at least one for each NIC; every core gives the strongest signal
  # OSU without internet: --set archive=FILE, or --set prefix=DIR for a build that exists.
  variant: cpu
  version:
  archive:
  sha256:
  prefix:
fixtures:
  osu: {version: $version, archive: $archive, sha256: $sha256, prefix: $prefix}
tests:
  - name: node-health
    builtin: node-check
    each: node
    confirm: 2
    optional: $rdma_optional
    timeout: 1m
    with: {devices: $devices, only_devices: $only_devices, min: $min_loopback_bandwidth}

  - name: scan
    builtin: scan
    timeout: 20m
    with: {full: $full, tolerance: $tolerance, latency_tolerance: $latency_tolerance}
    expect:
      - {metric: bandwidth, min: $min_bandwidth}
      - {metric: latency, max: $max_latency}

  - name: osu-latency
    osu: latency
    each: pair
    variant: $variant
    tags: osu
    confirm: 2
    timeout: 2m
    expect:
      - {metric: latency, max: $max_latency}
      - {metric: latency, baseline: peers, tolerance: $latency_tolerance}
  - name: osu-bandwidth
    osu: bw
    each: pair
    variant: $variant
    tags: osu
    sizes: 1MiB
    iterations: 4
    warmup: 1
    confirm: 2
    timeout: 2m
    expect:
      - {metric: bandwidth, min: $min_bandwidth}
      - {metric: bandwidth, baseline: peers, tolerance: $tolerance}
  - name: osu-collectives
    osu: [allreduce, alltoall]
    tasks: {to: max, limit: $max_tasks}
    variant: $variant
    tags: osu
    timeout: 2m
    expect:
      - {metric: latency, max: $max_collective_latency}

  - name: rdma-scan
    builtin: scan
    optional: $rdma_optional
    tags: rdma
    timeout: 20m
    with:
      transport: rdma
      only_devices: $only_devices
      full: $full
      tolerance: $tolerance
      latency_tolerance: $latency_tolerance
    expect:
      - {metric: bandwidth, min: $min_rdma_bandwidth}
      - {metric: latency, max: $max_rdma_latency}
  - name: rdma-bandwidth
    builtin: rdma-bandwidth
    each: pair
    optional: $rdma_optional
    tags: rdma
    confirm: 2
    timeout: 2m
    with: {only_devices: $only_devices}
    expect:
      - {metric: bandwidth, min: $min_rdma_bandwidth}
      - {metric: bandwidth, baseline: peers, tolerance: $tolerance}

  - name: congestion
    builtin: congestion
    tasks_per_node: $congestion_tasks_per_node
    disruptive: true # it slows every job on the fabric
    optional: true   # it needs 4 nodes
    expect:
      - {metric: latency_impact, max: $max_congestion_impact}
      - {metric: bandwidth_impact, max: $max_congestion_impact}
      - {metric: allreduce_impact, max: $max_congestion_impact}
      - {metric: latency_impact_p99, max: $max_congestion_impact_p99}
      - {metric: bandwidth_impact_p99, max: $max_congestion_impact_p99}
      - {metric: allreduce_impact_p99, max: $max_congestion_impact_p99}
      - {metric: load_held, min: 90%}
