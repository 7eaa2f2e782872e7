# A first Shoot, without workers. It is not part of the imports, because a Shoot belongs to its users. Create it with
# `kubectl apply -f shoot.yaml` in the garden. It gets its name in the default domain, such as one.dev.shoots.example.com.
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata: { name: one, namespace: garden-dev }
spec:
  cloudProfile: { name: aws }
  region: eu-west-1
  provider: { type: aws }
  kubernetes: { version: 1.34.3 }
