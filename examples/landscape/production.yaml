identity: production
virtualGarden:
  etcd:
    replicas: 3
    # A claim can be lost with its cluster. docs/recovery.md says what that Secret holds.
    backup: { persistentVolumeClaim: null, remote: "store:example-backups/garden", secretRef: { name: backup-store } }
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
