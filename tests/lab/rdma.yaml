# Every RDMA builtin, for the devices of rdma-vm.
name: rdma
defaults: {nodes: 1, timeout: 10m}
tests:
  - name: bandwidth
    builtin: rdma-bandwidth
    sizes: 64KiB
    with: {duration: 0.05s, patience: 5m}
    expect: [{metric: bandwidth, min: 1 kb/s}]
  - name: latency
    builtin: rdma-latency
    iterations: 50
    with: {device: [rxe0, rxe1], op: send, gid_index: 1, pkey: 0xffff, port: 1, traffic_class: 104, patience: 5m}
  - name: loopback
    builtin: rdma-loopback
    with: {device: [rxe2, rxe3], duration: 0.05s, patience: 5m}
  - name: pingpong
    builtin: rdma-pingpong
    iterations: 20
    with: {device: [rxe0, rxe1], op: write, patience: 5m}
  - name: doubling
    builtin: rdma-barrier
    tasks: 3
    iterations: 5
    with: {device: [rxe0, rxe1], algorithm: recursive-doubling, prove: true, patience: 5m}
  - name: k-nomial
    builtin: rdma-barrier
    tasks: 9
    iterations: 5
    with: {device: [rxe0, rxe1, rxe2], algorithm: k-nomial, radix: 4, prove: true, patience: 5m}
  - name: health
    builtin: node-check
    each: node
    with: {only_devices: rxe4, min: 1 kb/s, duration: 0.05s, deadline: 5m}
