# A CA and the serving certificates for imports.yaml. Apply this to the runtime cluster, which needs cert-manager.
# Do not give the Secrets names that Groundwork uses itself, such as gardener-apiserver-cert.
apiVersion: v1
kind: Namespace
metadata: { name: garden }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: { name: self-signed, namespace: garden }
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: gardener-ca, namespace: garden }
spec:
  secretName: gardener-ca
  issuerRef: { kind: Issuer, name: self-signed }
  isCA: true
  commonName: gardener-ca
  duration: 87600h
  # With the same key, a renewed CA still verifies the certificates that it issued before.
  privateKey: { algorithm: ECDSA, size: 256, rotationPolicy: Never }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: { name: gardener-ca, namespace: garden }
spec:
  ca: { secretName: gardener-ca }
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: gardener-apiserver, namespace: garden }
spec:
  secretName: gardener-apiserver-serving
  issuerRef: { kind: Issuer, name: gardener-ca }
  dnsNames:
    - gardener-apiserver.garden
    - gardener-apiserver.garden.svc
  usages: [digital signature, server auth]
  duration: 2160h
  renewBefore: 720h
  privateKey: { algorithm: ECDSA, size: 256, rotationPolicy: Always }
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: gardener-admission-controller, namespace: garden }
spec:
  secretName: gardener-admission-controller-serving
  issuerRef: { kind: Issuer, name: gardener-ca }
  dnsNames:
    - gardener-admission-controller.garden
    - gardener-admission-controller.garden.svc
  usages: [digital signature, server auth]
  duration: 2160h
  renewBefore: 720h
  privateKey: { algorithm: ECDSA, size: 256, rotationPolicy: Always }
