# The volume on which the Job, the CronJob and watch keep the exports file. A key rotation continues as soon as the new
# key is in that file, so the volume must outlive the pods. It holds private keys: choose an encrypted storage class,
# and back it up.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: groundwork-exports
  namespace: groundwork
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
