# Serving certificates from cert-manager. Once those of certificates.yaml are Ready:
#   groundwork reconcile --kubeconfig FILE --imports imports.yaml --exports exports.yaml
# The pods get a renewed certificate with the next run, so use watch or a nightly Job.
version: v1.149.3

gardenerAPIServer:
  componentConfiguration:
    etcd:
      url: http://etcd.garden.svc:2379
    # The CA is the ca.crt beside the certificate, so Groundwork never reads the CA's key.
    ca: { secretRef: { name: gardener-apiserver-serving } }
    tls: { secretRef: { name: gardener-apiserver-serving } }

gardenerAdmissionController:
  componentConfiguration:
    ca: { secretRef: { name: gardener-admission-controller-serving } }
    tls: { secretRef: { name: gardener-admission-controller-serving } }
