# Sources: Cluster Toolkit's examples/machine-learning/a4-highgpu-8g and examples/gke-a4; at
# docs.cloud.google.com, compute/docs/gpus and compute/docs/gpus/gpu-network-bandwidth.
title: A4 (B200, RoCE)

every_machine:
  device:
    type: nvidia-b200
    memory_gb: 180
    interconnect_gbytes: 1800
    title: B200 GPUs
    spot_quota: PREEMPTIBLE_NVIDIA_B200_GPUS
  disk_types: [hyperdisk-balanced]
  capacity: [reservation, future-reservation, flex-start, flex-start-queued, spot]
  compact_flex_start: true
machines:
  a4-highgpu-8g:
    xpk_type: b200-8
    devices: 8
    vcpus: 224
    sockets: 2
    local_ssd_gib: 12000
    nics: {fabric: roce, host: 2, gpu: 8}
    host_gbps: 400
    fabric_gbps: 3200
    pair_floor_gbytes: 250  # GoogleCloudPlatform/cluster-health-scanner, nccl_healthcheck

targets: {slurm: {}, gke: {}, vm: {}, mig: {}}
zones:  # compute/docs/regions-zones/gpu-regions-zones, October 2026
  [asia-northeast1-b, asia-southeast1-b, europe-north1-c, europe-west1-b, europe-west4-b,
   us-central1-b, us-east1-b, us-east1-d, us-east4-b, us-south1-b, us-west2-c, us-west3-b,
   us-west3-c]

defaults:
  zone: us-central1-b
  pools:
    main: {machine_type: a4-highgpu-8g, nodes: 2}

node:  # docs/nodes.md
  image: ${gpu-image}
  prebuilt_image: ${prebuilt-image}
  builder: {machine_type: n2-standard-16}
  components: [gib]
  settings:
    CUDA_VERSION: ${cuda}
    LIBNCCL_VERSION: ${nccl}

gke:  # minimums: kubernetes-engine/docs, one for each minor version
  minimum: [1.32.2-gke.1475000]
  dranet: true
  fabric:
    manifests:
      nccl-rdma-installer: ${gke-manifests}/gpudirect-rdma/nccl-rdma-installer.yaml
    manifest_images:
    - us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib:${gke-gib}
    - ${gke-pause}
    nccl_image: us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib-diagnostic:${gke-gib}
