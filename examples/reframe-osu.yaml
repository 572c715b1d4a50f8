# OSU with the choices of ReFrame's library tests, so that the figures compare.
name: reframe-osu
defaults:
  warmup: 10
  iterations: 1000
  validate: false
tests:
  - name: latency
    osu: [latency, put_latency, get_latency]
    sizes: 8
  - name: bandwidth
    osu: [bw, put_bw, get_bw]
    sizes: 4MiB
  - name: collectives
    osu: [allreduce, alltoall]
    tasks: {to: max, limit: 128}
    sizes: 8
