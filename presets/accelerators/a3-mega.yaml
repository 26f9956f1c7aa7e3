# Sources: Cluster Toolkit's examples/machine-learning/a3-megagpu-8g and examples/gke-a3-megagpu; at
# docs.cloud.google.com, compute/docs/gpus and compute/docs/gpus/gpu-network-bandwidth.
title: A3 Mega (H100, GPUDirect-TCPXO)

every_machine:
  device:
    type: nvidia-h100-mega-80gb
    memory_gb: 80
    interconnect_gbytes: 900
    title: H100 MEGA GPUs
    quota: GPU_FAMILY:NVIDIA_H100_MEGA
    spot_quota: PREEMPTIBLE_NVIDIA_H100_MEGA_GPUS
  disk_types: [pd-ssd, pd-balanced, hyperdisk-balanced]
  capacity: [reservation, future-reservation, flex-start, flex-start-queued, spot, on-demand]
  least_distance: 2
machines:
  a3-megagpu-8g:
    xpk_type: h100-mega-80gb-8
    devices: 8
    vcpus: 208
    sockets: 2
    local_ssd_gib: 6000
    nics: {fabric: tcpxo, gpu: 8, mtu: 8244}
    host_gbps: 200  # 1,800 in all, split evenly over the NICs
    fabric_gbps: 1600
    pair_floor_gbytes: 150  # GoogleCloudPlatform/cluster-health-scanner, nccl_healthcheck

targets: {slurm: {}, gke: {}, vm: {}, mig: {}}
zones:  # compute/docs/regions-zones/gpu-regions-zones, October 2026
  [asia-northeast1-b, asia-southeast1-b, asia-southeast1-c, australia-southeast1-c,
   europe-west1-b, europe-west1-c, europe-west4-b, europe-west4-c, us-central1-a, us-central1-b,
   us-central1-c, us-east4-a, us-east4-b, us-east5-a, us-west1-a, us-west1-b, us-west4-a]

defaults:
  zone: us-central1-a
  pools:
    main: {machine_type: a3-megagpu-8g, nodes: 2}

node:  # docs/nodes.md
  image: ${gpu-image}
  builder: {machine_type: c2-standard-8}
  components: [tcpxo]
  settings:
    CUDA_VERSION: ${cuda-12}  # the TCPXO plugin loads libcudart.so.12
    LIBNCCL_VERSION: ${nccl-tcpxo}

gke:  # minimums: kubernetes-engine/docs, one for each minor version
  minimum: [1.31.1-gke.2008000, 1.32.2-gke.1489001]
  fabric:
    manifests:
      nccl-tcpxo-installer: ${gke-manifests}/gpudirect-tcpxo/nccl-tcpxo-installer.yaml
      device-injector: ${gke-manifests}/nri_device_injector/nri-device-injector.yaml
    manifest_images:
    - ubuntu
    - us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev:${gke-tcpxo-plugin}
    - ${gke-pause}
    - ${gke-device-injector}
    nccl_image: us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev:${gke-tcpxo-plugin}
    receiver_image: us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/tcpgpudmarxd-dev:${gke-tcpxo-receiver}
    outside_google: the TCPXO installer pulls ubuntu from Docker Hub
