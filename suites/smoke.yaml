# Shows in a few seconds that MPI jobs start and carry their data intact. It needs no download and sets no
# limits. It takes two nodes, or one where there is only one.
name: smoke
description: Shows in seconds that MPI jobs start and carry their data intact
defaults:
  single_node: true
  tasks: 2
  iterations: 200
  warmup: 20
  timeout: 2m
tests:
  - name: latency
    builtin: latency
  - name: bandwidth
    builtin: bandwidth
    sizes: 1MiB
    iterations: 2
    warmup: 1
  - name: allreduce
    builtin: allreduce
  - name: alltoall
    builtin: alltoall
  - name: barrier
    builtin: barrier
