# Sources: Cluster Toolkit's examples/ml-slurm.yaml and examples/ml-gke.yaml; at
# docs.cloud.google.com, compute/docs/gpus and compute/docs/gpus/gpu-network-bandwidth.
title: G2 (L4)

every_machine:
  device:
    type: nvidia-l4
    memory_gb: 24
    title: L4 GPUs
    quota: NVIDIA_L4_GPUS
    spot_quota: PREEMPTIBLE_NVIDIA_L4_GPUS
  disk_types: [pd-balanced, pd-ssd]
  unlisted_disk_types: [pd-standard]
  capacity: [on-demand, reservation, future-reservation, flex-start, flex-start-queued, spot]
machines:
  g2-standard-4: {devices: 1, vcpus: 4, host_gbps: 10}
  g2-standard-8: {devices: 1, vcpus: 8, host_gbps: 16}
  g2-standard-12: {devices: 1, vcpus: 12, host_gbps: 16, xpk_type: l4-1}
  g2-standard-16: {devices: 1, vcpus: 16, host_gbps: 32}
  g2-standard-24: {devices: 2, vcpus: 24, host_gbps: 32, xpk_type: l4-2}
  g2-standard-32: {devices: 1, vcpus: 32, host_gbps: 32}
  g2-standard-48: {devices: 4, vcpus: 48, host_gbps: 50, xpk_type: l4-4}
  g2-standard-96: {devices: 8, vcpus: 96, host_gbps: 100, xpk_type: l4-8}

targets: {slurm: {}, gke: {}, vm: {}, mig: {}, cloudrun: {}}

defaults:
  zone: us-central1-a
  pools:
    main: {machine_type: g2-standard-12, nodes: 2}

cloudrun:  # run/docs/configuring/services/gpu and run/docs/configuring/services/cpu
  regions: [asia-southeast1, europe-west1, europe-west4, us-central1, us-east4]
  by_invitation: [asia-south1]
  cpus: {least: 4, most: 8, step: 2, advised: 8}
  least_memory_gib: 16

node:  # docs/nodes.md
  image: ${gpu-image}
  slurm_image: ${slurm-image}
  builder: {machine_type: n2-standard-16}

gke: {}
