name: osu
description: All 33 OSU benchmarks at every message size, the collectives on 2 to 128 tasks
vars:
  max_tasks: 128
  variant: cpu
  # Without internet: --set archive=FILE, or --set prefix=DIR for a build that exists.
  version:
  archive:
  sha256:
  prefix:
fixtures:
  osu: {version: $version, archive: $archive, sha256: $sha256, prefix: $prefix}
defaults:
  sizes: all
  variant: $variant
  timeout: 8m
tests:
  - name: pt2pt
    osu: [latency, bw, bibw]
    nodes: 2
  - name: one-sided
    osu: one-sided
    nodes: 2
  - name: multi-pair
    osu: [mbw_mr, multi_lat]
    nodes: 2
    tasks: {to: max, limit: 16}
  - name: collectives
    osu: collective
    tasks: {to: max, limit: $max_tasks}
