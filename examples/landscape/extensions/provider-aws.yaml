# The extension as its provider publishes it. Choose a release whose Gardener version is not newer than your gardenlets.
apiVersion: operator.gardener.cloud/v1alpha1
kind: Extension
metadata: { name: provider-aws }
spec:
  resources:
    - { kind: BackupBucket, type: aws }
    - { kind: BackupEntry, type: aws }
    - { kind: Bastion, type: aws }
    - { kind: ControlPlane, type: aws }
    - { kind: DNSRecord, type: aws-route53 }
    - { kind: Infrastructure, type: aws }
    - { kind: Worker, type: aws }
  deployment:
    extension:
      helm:
        ociRepository:
          { ref: "europe-docker.pkg.dev/gardener-project/releases/charts/gardener/extensions/provider-aws:v1.73.0" }
      injectGardenKubeconfig: true
