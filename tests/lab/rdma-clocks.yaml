# A test that locks the GPU clocks for long enough to be killed.
name: clocks
vars: {duration: 60}
tests:
  - name: loopback
    builtin: rdma-loopback
    sizes: 4KiB
    with: {device: rxe0, lock_clocks: true, duration: $duration}
