# There is no seedCluster, so this gardenlet runs in the runtime cluster. Set the networks to those of that cluster.
componentConfiguration:
  seedConfig:
    metadata: { name: first }
    spec:
      provider: { type: aws, region: eu-west-1, zones: [eu-west-1a] }
      networks:
        pods: 10.2.0.0/16
        services: 10.0.0.0/16
        shootDefaults: { pods: 100.96.0.0/11, services: 100.64.0.0/13 }
      ingress: { domain: ingress.first.staging.example.com }
      dns:
        provider:
          type: aws-route53
          credentialsRef: { name: internal-domain-internal-staging-example-com }
