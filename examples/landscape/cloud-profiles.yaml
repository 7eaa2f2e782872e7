# This is enough for workerless Shoots. Shoots with workers also need providerConfig, and extensions for their network
# plugin and operating system.
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata: { name: aws }
spec:
  type: aws
  kubernetes:
    versions: [{ version: 1.34.3 }]
  machineImages:
    - name: gardenlinux
      versions: [{ version: 1877.4.0, cri: [{ name: containerd }], architectures: [amd64] }]
  machineTypes: [{ name: m6i.large, cpu: "2", gpu: "0", memory: 8Gi, architecture: amd64 }]
  regions:
    - name: eu-west-1
      zones: [{ name: eu-west-1a }, { name: eu-west-1b }, { name: eu-west-1c }]
