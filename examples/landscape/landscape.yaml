# A complete landscape, with no secrets in the file. It needs an overlay, and four environment variables: DNS_KEY_ID and
# DNS_KEY for the DNS provider, and SEED_BACKUP_KEY_ID and SEED_BACKUP_KEY for the Shoots' backups.
#   groundwork reconcile --kubeconfig runtime.kubeconfig --imports landscape.yaml --overlay staging.yaml --exports exports.yaml
version: v1.149.3

virtualGarden:
  etcd:
    backup: { persistentVolumeClaim: garden-backups }
  kubeAPIServer: {}
gardenerAPIServer: {}

internalDomain:
  provider: aws-route53
  stringCredentials:
    AWS_ACCESS_KEY_ID: { fromEnv: DNS_KEY_ID }
    AWS_SECRET_ACCESS_KEY: { fromEnv: DNS_KEY }

gardenContents:
  administrators: [{ kind: Group, name: "oidc:gardener-admins" }]
  objects:
    - fromFile: extensions/provider-aws.yaml
    - fromFile: cloud-profiles.yaml
    - fromFile: projects.yaml
