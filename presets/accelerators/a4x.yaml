# Sources: Cluster Toolkit's examples/machine-learning/a4x-highgpu-4g and examples/gke-a4x; at
# docs.cloud.google.com, compute/docs/gpus and compute/docs/gpus/gpu-network-bandwidth.
title: A4X (GB200, RoCE)

every_machine:
  device:
    type: nvidia-gb200
    memory_gb: 186
    interconnect_gbytes: 1800
    title: GB200 GPUs
    spot_quota: PREEMPTIBLE_NVIDIA_GB200_GPUS
  disk_types: [hyperdisk-balanced]
  capacity: [reservation, future-reservation]
  local_ssd_each_gib: 3000
machines:
  a4x-highgpu-4g:
    xpk_type: gb200-4
    devices: 4
    vcpus: 140
    sockets: 2
    arch: arm64
    threads_per_core: 1
    domain_nodes: 18
    local_ssd_gib: 12000
    nics: {fabric: roce, host: 2, gpu: 4}
    host_gbps: 400
    fabric_gbps: 1600
    pair_floor_gbytes: 160  # GoogleCloudPlatform/cluster-health-scanner, nccl_healthcheck

targets:
  slurm:
    cannot:
      future-reservation: until it has begun, the Toolkit cannot keep its nodes in NVLink domains
  gke: {}
  vm: {}
  mig: {}
zones:  # compute/docs/regions-zones/gpu-regions-zones, October 2026
  [europe-west4-b, us-central1-a, us-central1-b, us-east1-d, us-east4-b]

defaults:
  zone: us-central1-b
  pools:
    main: {machine_type: a4x-highgpu-4g, nodes: 18}

node:  # docs/nodes.md
  image: ${arm-gpu-image}
  prebuilt_image: ${arm-prebuilt-image}
  builder: {machine_type: c4a-highcpu-16, disk_type: hyperdisk-balanced}
  components: [gib, imex]
  settings:
    CUDA_VERSION: ${cuda}
    LIBNCCL_VERSION: ${nccl}
    GIB_IMAGE: us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib-arm64:v${gib}
  resume_timeout: 3600

gke:  # minimums: kubernetes-engine/docs, one for each minor version
  minimum: [1.32.8-gke.1108000, 1.33.4-gke.1036000]
  dranet: true
  dra_driver: ${dra-driver-a4x}
  beta_apis:
  - resource.k8s.io/v1beta1/deviceclasses
  - resource.k8s.io/v1beta1/resourceclaims
  - resource.k8s.io/v1beta1/resourceclaimtemplates
  - resource.k8s.io/v1beta1/resourceslices
  fabric:
    manifests:
      nccl-rdma-installer: ${gke-manifests}/gpudirect-rdma/nccl-rdma-installer-a4x.yaml
    manifest_images:
    - us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib-arm64:${gke-gib-arm}
    - ${gke-pause}
    nccl_image: us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib-diagnostic-arm64:${gke-gib-arm}
