identity: staging
internalDomain: { domain: internal.staging.example.com }
seeds:
  - fromFile: seeds/staging.yaml
