# This overlay needs two more variables, with the backup store's credentials, and a file with your public age key:
#   age-keygen -o key.txt && age-keygen -y key.txt > age-recipient.txt
# Commit age-recipient.txt. Keep key.txt safe and out of git: only a restore needs it, and nothing can replace it.
identity: production
sealing:
  recipients:
    - fromFile: age-recipient.txt
virtualGarden:
  etcd:
    replicas: 3
    # Back up to a remote store, because a volume can be lost with its cluster. The store also gets the sealed exports.
    backup:
      persistentVolumeClaim: null
      remote: store:example-backups/garden
      credentials:
        RCLONE_CONFIG_STORE_TYPE: s3
        RCLONE_CONFIG_STORE_PROVIDER: AWS
        RCLONE_CONFIG_STORE_REGION: eu-west-1
        RCLONE_CONFIG_STORE_ACCESS_KEY_ID: { fromEnv: BACKUP_KEY_ID }
        RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY: { fromEnv: BACKUP_KEY }
  kubeAPIServer:
    replicas: 3
    # The first run names the DNS record that api.garden.example.com needs.
    service: { type: LoadBalancer }
    dnsAccessDomain: garden.example.com
    authentication:
      jwt:
        - issuer: { url: "https://login.example.com", audiences: [garden] }
          claimMappings:
            username: { claim: sub, prefix: "oidc:" }
            groups: { claim: groups, prefix: "oidc:" }
# With several pods, the Gardener API and its webhooks answer during a drain, and after the loss of a zone.
gardenerAPIServer:
  deploymentConfiguration:
    replicaCount: 3
    resources: { requests: { memory: 512Mi } }
internalDomain: { domain: internal.example.com }
defaultDomains:
  - domain: shoots.example.com
    provider: aws-route53
    stringCredentials:
      AWS_ACCESS_KEY_ID: { fromEnv: DNS_KEY_ID }
      AWS_SECRET_ACCESS_KEY: { fromEnv: DNS_KEY }
seeds:
  - fromFile: seeds/production.yaml
