identity: production
virtualGarden:
  # A claim can be lost with its cluster. See docs/virtual-garden.md for backups to an object store.
  etcd: { replicas: 3 }
  kubeAPIServer:
    replicas: 3
    dnsAccessDomain: garden.example.com
    authentication:
      jwt:
        - issuer: { url: "https://login.example.com", audiences: [garden] }
          claimMappings:
            username: { claim: sub, prefix: "oidc:" }
            groups: { claim: groups, prefix: "oidc:" }
internalDomain: { domain: internal.example.com }
seeds:
  - fromFile: seeds/production.yaml
