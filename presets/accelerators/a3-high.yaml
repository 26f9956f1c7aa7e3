# Sources: Cluster Toolkit's examples/machine-learning/a3-highgpu-8g and examples/gke-a3-highgpu; at
# docs.cloud.google.com, compute/docs/gpus and compute/docs/gpus/gpu-network-bandwidth.
title: A3 High (H100, GPUDirect-TCPX)

every_machine:
  device:
    type: nvidia-h100-80gb
    memory_gb: 80
    interconnect_gbytes: 900
    title: H100 GPUs
    quota: GPU_FAMILY:NVIDIA_H100
    spot_quota: PREEMPTIBLE_NVIDIA_H100_GPUS
  disk_types: [pd-ssd, pd-balanced, hyperdisk-balanced]
  capacity: [spot, flex-start, flex-start-queued]
  least_distance: 2
machines:
  a3-highgpu-1g: {devices: 1, vcpus: 26, sockets: 1, local_ssd_gib: 750, host_gbps: 25}
  a3-highgpu-2g: {devices: 2, vcpus: 52, local_ssd_gib: 1500, host_gbps: 50}
  a3-highgpu-4g: {devices: 4, vcpus: 104, local_ssd_gib: 3000, host_gbps: 100}
  a3-highgpu-8g:
    xpk_type: h100-80gb-8
    devices: 8
    vcpus: 208
    sockets: 2
    local_ssd_gib: 6000
    nics: {fabric: tcpx, gpu: 4, mtu: 8244}
    host_gbps: 200  # 1,000 in all, split evenly over the NICs
    fabric_gbps: 800
    pair_floor_gbytes: 60  # GoogleCloudPlatform/cluster-health-scanner, nccl_healthcheck
    capacity: [reservation, future-reservation, flex-start, flex-start-queued, spot, on-demand]

targets: {slurm: {}, gke: {}, vm: {}, mig: {}}
zones:  # compute/docs/regions-zones/gpu-regions-zones, October 2026
  [asia-east1-c, asia-northeast3-c, asia-southeast1-b, asia-southeast1-c, australia-southeast2-b,
   europe-west1-b, europe-west1-c, europe-west3-c, europe-west4-b, europe-west4-c, europe-west9-c,
   us-central1-a, us-central1-b, us-central1-c, us-east4-a, us-east4-b, us-east4-c, us-east5-a,
   us-west1-a, us-west1-b, us-west4-a]

defaults:
  zone: us-central1-a
  pools:
    main: {machine_type: a3-highgpu-8g, nodes: 2}

node:  # docs/nodes.md
  image: ${plain-image}
  builder: {machine_type: c2d-standard-32, disk_gib: 200}  # open drivers do not build on N types
  components: [tcpx]
  settings:
    DRIVER_EXTRAS: libnvidia-nscq-${driver-branch}
    CUDA_VERSION: ${cuda-12}
    LIBNCCL_VERSION: ${nccl-tcpx}
  without_fabric:
    image: ${gpu-image}
    slurm_image: ${slurm-image}
    builder: {machine_type: n2-standard-16}

gke:  # minimums: kubernetes-engine/docs, one for each minor version
  minimum: ["1.30", 1.34.5-gke.1153000, 1.35.2-gke.1485000]
  fabric:
    manifests:
      nccl-tcpx-installer: ${gke-manifests}/gpudirect-tcpx/nccl-tcpx-installer.yaml
      nccl-configmap: ${gke-tcpx-settings}/gpudirect-tcpx/nccl-config.yaml
      device-injector: ${gke-manifests}/nri_device_injector/nri-device-injector.yaml
    manifest_images:
    - us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpx/nccl-plugin-gpudirecttcpx-dev:${gke-tcpx-plugin}
    - ${gke-pause}
    - ${gke-device-injector}
    nccl_image: us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpx/nccl-plugin-gpudirecttcpx-dev:${gke-tcpx-plugin}
    receiver_image: us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpx/tcpgpudmarxd-dev:${gke-tcpx-receiver}
