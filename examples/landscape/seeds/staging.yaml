# There is no seedCluster, so this gardenlet runs in the runtime cluster. Set the networks to those of that cluster.
# The Shoots' etcds are backed up with this key, which must be able to create a bucket. Each Shoot's control plane gets
# a copy, so do not use the key of the garden's backups.
seedBackupStringCredentials:
  accessKeyID: { fromEnv: SEED_BACKUP_KEY_ID }
  secretAccessKey: { fromEnv: SEED_BACKUP_KEY }
componentConfiguration:
  seedConfig:
    metadata: { name: first }
    spec:
      provider: { type: aws, region: eu-west-1, zones: [eu-west-1a] }
      backup: { provider: aws }
      networks:
        nodes: 10.250.0.0/16
        pods: 10.2.0.0/16
        services: 10.0.0.0/16
        shootDefaults: { pods: 100.96.0.0/11, services: 100.64.0.0/13 }
        # The cloud's metadata service. The Shoots' control planes must not reach it.
        blockCIDRs: [169.254.169.254/32]
      ingress: { domain: ingress.first.staging.example.com }
      dns:
        provider:
          type: aws-route53
          credentialsRef: { name: internal-domain-internal-staging-example-com }
