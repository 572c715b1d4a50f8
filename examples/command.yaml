# Any program can be a test: this one times memory copies with dd on every node, and holds each to its peers.
name: memory
tests:
  - name: copy
    each: node
    command: [dd, if=/dev/zero, of=/dev/null, bs=1M, count=2000]
    env: {LC_ALL: C}
    require: '^2000\+0 records out$'
    metrics:
      time: {regex: 'copied, (\S+) s', unit: s}
    expect:
      - {metric: time, max: 10 s}
      - {metric: time, baseline: peers, tolerance: 50%}
