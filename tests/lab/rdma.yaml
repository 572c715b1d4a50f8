# Every RDMA builtin, for the devices of rdma-vm.
name: rdma
defaults: {nodes: 1, timeout: 3m}
tests:
  - name: bandwidth
    builtin: rdma-bandwidth
    sizes: 64KiB
    with: {duration: 0.05s}
    expect: [{metric: bandwidth, min: 100 kb/s}]
  - name: latency
    builtin: rdma-latency
    iterations: 50
    with: {device: [rxe0, rxe1], op: send, gid_index: 1, pkey: 0xffff, port: 1, traffic_class: 104}
  - name: loopback
    builtin: rdma-loopback
    with: {device: [rxe2, rxe3], duration: 0.05s}
  - name: pingpong
    builtin: rdma-pingpong
    iterations: 20
    with: {device: [rxe0, rxe1], op: write}
  - name: doubling
    builtin: rdma-barrier
    tasks: 3
    iterations: 5
    with: {device: [rxe0, rxe1], algorithm: recursive-doubling, prove: true}
  - name: k-nomial
    builtin: rdma-barrier
    tasks: 9
    iterations: 5
    with: {device: [rxe0, rxe1, rxe2], algorithm: k-nomial, radix: 4, prove: true}
  - name: health
    builtin: node-check
    each: node
    with: {only_devices: rxe4, min: 1 Mb/s, duration: 0.05s, deadline: 1m}
