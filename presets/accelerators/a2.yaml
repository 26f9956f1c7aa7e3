# Sources: Cluster Toolkit's examples/ml-slurm.yaml, whose machine_mappings.json has the wrong GPU
# for A2 Ultra; at docs.cloud.google.com, compute/docs/gpus and
# compute/docs/gpus/gpu-network-bandwidth.
title: A2 (A100)

every_machine:
  device:
    type: nvidia-tesla-a100
    memory_gb: 40
    interconnect_gbytes: 600
    title: A100 GPUs
    quota: NVIDIA_A100_GPUS
    spot_quota: PREEMPTIBLE_NVIDIA_A100_GPUS
  disk_types: [pd-balanced, pd-ssd, pd-standard]
  capacity: [on-demand, reservation, future-reservation, flex-start, flex-start-queued, spot]
machines:
  a2-highgpu-1g: {devices: 1, vcpus: 12, host_gbps: 24, xpk_type: a100-40gb-1}
  a2-highgpu-2g: {devices: 2, vcpus: 24, host_gbps: 32, xpk_type: a100-40gb-2}
  a2-highgpu-4g: {devices: 4, vcpus: 48, host_gbps: 50, xpk_type: a100-40gb-4}
  a2-highgpu-8g: {devices: 8, vcpus: 96, host_gbps: 100, xpk_type: a100-40gb-8}
  a2-megagpu-16g: {devices: 16, vcpus: 96, host_gbps: 100}
  a2-ultragpu-1g:
    device: &80gb
      type: nvidia-a100-80gb
      memory_gb: 80
      interconnect_gbytes: 600
      title: A100 80GB GPUs
      quota: NVIDIA_A100_80GB_GPUS
      spot_quota: PREEMPTIBLE_NVIDIA_A100_80GB_GPUS
    devices: 1
    vcpus: 12
    local_ssd_gib: 375
    host_gbps: 24
  a2-ultragpu-2g: {device: *80gb, devices: 2, vcpus: 24, local_ssd_gib: 750, host_gbps: 32}
  a2-ultragpu-4g: {device: *80gb, devices: 4, vcpus: 48, local_ssd_gib: 1500, host_gbps: 50}
  a2-ultragpu-8g: {device: *80gb, devices: 8, vcpus: 96, local_ssd_gib: 3000, host_gbps: 100}

targets: {slurm: {}, gke: {}, vm: {}, mig: {}}
zones:  # compute/docs/regions-zones/gpu-regions-zones, October 2026
  [asia-northeast1-a, asia-northeast1-c, asia-northeast3-b, asia-southeast1-a, asia-southeast1-c,
   europe-west4-a, europe-west4-b, me-west1-a, me-west1-c, us-central1-a, us-central1-b,
   us-central1-c, us-central1-f, us-east1-b, us-east4-c, us-east5-a, us-west1-b, us-west3-b,
   us-west4-b]

defaults:
  zone: us-central1-a
  pools:
    main: {machine_type: a2-highgpu-1g, nodes: 2}

node:  # docs/nodes.md
  image: ${gpu-image}
  slurm_image: ${slurm-image}
  builder: {machine_type: n2-standard-16}

gke: {}
