# A benchmark of your own, built once with the site's mpicc and then taken from the cache:
#     netsuite run examples/own-fixture.yaml --nodes 4
name: own-fixture
fixtures:
  ring:
    source: ring # or `archive: URL` with its `sha256`
    build: $CC $CFLAGS -o ring ring.c $LDFLAGS
    binaries: [ring]
tests:
  - name: ring
    fixture: ring
    command: [ring]
    tasks: {from: 2, to: max, limit: 16}
    metrics:
      hop: {regex: '^hop (\S+) us$', unit: us}
    expect:
      - {metric: hop, max: 1 ms}
