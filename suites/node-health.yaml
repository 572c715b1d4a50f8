# This is what `netsuite check` runs. docs/node-checks.md explains the faults.
# For many nodes at once: netsuite run node-health --nodes all --set devices=8
name: node-health
description: The state, links, error counters and loopback bandwidth of each node's HCAs
vars:                  # an empty one leaves the default
  devices: ''          # how many HCAs each node must have
  gpus: ''             # how many GPUs; by default those on the PCI bus
  only_devices: ''
  link_rate: ''        # by default that of each model's fastest port
  min: ''              # by default the floor follows from the link rate
  memory: auto
  gpu_map: ''
  gid_index: ''
  pkey: ''
  lock_clocks: false
  passive: false
  deadline: ''
tests:
  - name: node-health
    builtin: node-check
    each: node
    confirm: 2
    with:
      devices: $devices
      gpus: $gpus
      only_devices: $only_devices
      link_rate: $link_rate
      min: $min
      memory: $memory
      gpu_map: $gpu_map
      gid_index: $gid_index
      pkey: $pkey
      lock_clocks: $lock_clocks
      passive: $passive
      deadline: $deadline
