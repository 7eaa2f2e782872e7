import type { V1Deployment, V1Service } from "@kubernetes/client-node";
import type { Manifest } from "../../../kube/objects.ts";
import { waitingForApiServer } from "../../../manifests/api-server-wait.ts";
import { configMapVolume, readOnlyMount, secretVolume } from "../../../manifests/pod.ts";
import { CA_BUNDLE, SECRETS, WEBHOOK } from "../names.ts";
import type { Settings } from "../settings/model.ts";
import { deployment, pod, probe } from "./workload.ts";

const PORT = { name: "webhook-server", protocol: "TCP" };
const LISTENS_ON = 9443;

/** The webhook's Deployment, always held back until the hosted API server is healthy. */
export function webhookDeploymentReconciler(
  settings: Settings,
  { checksum }: { checksum: string },
): Manifest<V1Deployment> {
  const template = pod(settings, {
    app: WEBHOOK,
    checksum,
    container: {
      command: ["/usr/local/bin/webhook"],
      args: ["-log-debug=false", "-log-format", "json", "-namespace", "kube-system"],
      env: [{ name: "KUBECONFIG", value: "/etc/kubernetes/worker-kubeconfig/kubeconfig" }],
      ports: [{ ...PORT, containerPort: LISTENS_ON }],
      livenessProbe: probe("/healthz", 8081, { initialDelaySeconds: 15, failureThreshold: 8 }),
      readinessProbe: probe("/readyz", 8081, { failureThreshold: 3 }),
      resources: { requests: { cpu: "10m", memory: "32Mi" }, limits: { cpu: "100m", memory: "512Mi" } },
      volumeMounts: [
        readOnlyMount(SECRETS.webhookClient, "/etc/kubernetes/worker-kubeconfig"),
        readOnlyMount(SECRETS.webhookServing, "/tmp/k8s-webhook-server/serving-certs"),
        readOnlyMount(CA_BUNDLE.name, "/etc/kubernetes/pki/ca-bundle"),
      ],
    },
    spec: {
      imagePullSecrets: [{ name: settings.imagePullSecret || "dockercfg" }],
      volumes: [
        secretVolume(SECRETS.webhookClient),
        secretVolume(SECRETS.webhookServing),
        configMapVolume(CA_BUNDLE.name),
      ],
    },
  });
  const wait = { image: settings.images.httpProber, host: settings.apiServerHost };
  return deployment(settings, WEBHOOK, 1, waitingForApiServer(template, wait));
}

export function serviceReconciler({ namespace }: Pick<Settings, "namespace">): Manifest<V1Service> {
  const labels = { app: WEBHOOK };
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: WEBHOOK, namespace, labels },
    spec: { type: "ClusterIP", selector: labels, ports: [{ ...PORT, port: 443, targetPort: LISTENS_ON }] },
  };
}
