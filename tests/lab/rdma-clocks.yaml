# A test that locks the GPU clocks.
name: clocks
tests:
  - name: loopback
    builtin: rdma-loopback
    sizes: 4KiB
    with: {device: rxe0, lock_clocks: true, duration: 0.01s, patience: 5m}
