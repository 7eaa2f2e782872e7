# Uses serving certificates from cert-manager. When the Certificates in certificates.yaml are Ready, run:
#   groundwork reconcile --kubeconfig FILE --imports imports.yaml --exports exports.yaml
# The pods get a renewed certificate only when Groundwork runs, so use `groundwork watch` or a nightly CronJob.
version: v1.149.3

gardenerAPIServer:
  componentConfiguration:
    etcd:
      url: http://etcd.garden.svc:2379
    # The CA certificate is taken from ca.crt in the same Secret, so Groundwork never reads the CA's key.
    ca: { secretRef: { name: gardener-apiserver-serving } }
    tls: { secretRef: { name: gardener-apiserver-serving } }

gardenerAdmissionController:
  componentConfiguration:
    ca: { secretRef: { name: gardener-admission-controller-serving } }
    tls: { secretRef: { name: gardener-admission-controller-serving } }
