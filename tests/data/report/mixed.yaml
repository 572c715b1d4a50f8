# A case of each kind that a report must show. `mark` names a file that does not exist yet.
name: mixed
vars: {mark: mark}
defaults:
  metrics:
    rate: {regex: '^rate (\S+)', unit: MB/s, better: higher}
tests:
  - name: sweep
    command: [printf, '%s %s\n', '8', '1.5', '64', '2', '512', '4', '4096', '9']
    metrics:
      latency: {regex: '^(?<size>\d+) (?<value>\S+)$', unit: us, better: lower}
    expect: [{metric: latency, max: 10 us}]
  - name: two-metrics
    command: [printf, 'rate 50\ndelay 2\n']
    metrics:
      rate: {regex: '^rate (\S+)', unit: MB/s, better: higher}
      delay: {regex: '^delay (\S+)', unit: us, better: lower}
    expect: [{metric: delay, max: 3 us}, {metric: rate, min: 100 MB/s}]
  - name: confirmed
    command: [sh, -c, 'if [ -e "$0" ]; then echo rate 200; else : >"$0"; echo rate 20; fi', $mark]
    confirm: 2
    expect: [{metric: rate, min: 100 MB/s}]
  - name: crash
    command: [sh, -c, 'echo rate 7; echo last words >&2; kill -KILL $$']
  - name: disruptive
    command: ['true']
    disruptive: true
