# A site file: netsuite run osu --site site.yaml
name: example
partition: compute
account: ops
modules: [gcc, openmpi]
env: {UCX_NET_DEVICES: "mlx5_0:1"}
library_paths: [/opt/libfabric/lib]
mirror: /shared/downloads
cache: /shared/netsuite/cache
results: /shared/netsuite/results
vars: {max_tasks: 256}
