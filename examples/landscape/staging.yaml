identity: staging
internalDomain: { domain: internal.staging.example.com }
defaultDomains:
  - domain: shoots.staging.example.com
    provider: aws-route53
    stringCredentials:
      AWS_ACCESS_KEY_ID: { fromEnv: DNS_KEY_ID }
      AWS_SECRET_ACCESS_KEY: { fromEnv: DNS_KEY }
seeds:
  - fromFile: seeds/staging.yaml
