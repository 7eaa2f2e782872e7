identity: production
virtualGarden:
  etcd:
    replicas: 3
    # Back up to a remote store, because a volume can be lost with its cluster. See docs/etcd-backups.md for the content of
    # the Secret.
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
