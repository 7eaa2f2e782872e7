# Where the Job, the CronJob and watch keep the exports. A key rotation goes on once its new key is in that file, so the
# volume must outlast every pod. It holds private keys: choose an encrypted storage class, and back it up.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: groundwork-exports
  namespace: groundwork
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
