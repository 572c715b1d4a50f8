name: kept
fixtures:
  osu: {prefix: osu}
defaults: {timeout: 2m}
tests:
  - name: sweep
    osu: latency
    sizes: {from: 1, to: 8}
    iterations: 20
    warmup: 2
    expect: [{metric: latency, max: 1 s}]
  - name: link
    builtin: bandwidth
    each: pair
    sizes: 256KiB
    with: {window: 4}
    iterations: 3
    warmup: 1
    expect: [{metric: bandwidth, baseline: history}]
  - name: node
    each: node
    command: [sh, -c, 'test $(hostname) = n2 && echo rate 40 || echo rate 100']
    metrics: {rate: {regex: '^rate (\S+)', unit: MB/s, better: higher}}
    expect: [{metric: rate, baseline: peers}]
  - name: fixed
    builtin: barrier
    iterations: 10
    warmup: 1
    expect: [{metric: latency, max: 1 ns}]
  - name: warned
    command: [echo, rate 5]
    metrics: {rate: {regex: '^rate (\S+)', unit: MB/s, better: higher}}
    expect: [{metric: rate, min: 10, severity: warn}]
  - {name: crash, command: [sh, -c, 'echo out of luck >&2; exit 7']}
  - {name: hang, command: [sleep, 60], timeout: 2s}
  - {name: large, command: ['true'], nodes: 8, optional: true}
