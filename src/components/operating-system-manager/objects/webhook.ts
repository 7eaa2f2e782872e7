import { configMapVolume, secretVolume, service, type Deployment, type Service } from "../../../manifests/index.ts";
import { CA_BUNDLE, SECRETS, WEBHOOK } from "../names.ts";
import type { Settings } from "../settings/model.ts";
import { probe, programDeployment } from "./workload.ts";

const PORT = { name: "webhook-server", protocol: "TCP" };
const CONTAINER_PORT = 9443;

/** The webhook's Deployment. Its pods always wait until the hosted API server is healthy. */
export function webhookDeploymentReconciler(settings: Settings, { checksum }: { checksum: string }): Deployment {
  return programDeployment(settings, {
    app: WEBHOOK,
    replicas: 1,
    checksum,
    waitsForApiServer: true,
    imagePullSecrets: [{ name: settings.imagePullSecret || "dockercfg" }],
    container: {
      command: ["/usr/local/bin/webhook"],
      args: ["-log-debug=false", "-log-format", "json", "-namespace", "kube-system"],
      env: [{ name: "KUBECONFIG", value: "/etc/kubernetes/worker-kubeconfig/kubeconfig" }],
      ports: [{ ...PORT, containerPort: CONTAINER_PORT }],
      livenessProbe: probe("/healthz", 8081, { initialDelaySeconds: 15, failureThreshold: 8 }),
      readinessProbe: probe("/readyz", 8081, { failureThreshold: 3 }),
      resources: { requests: { cpu: "10m", memory: "32Mi" }, limits: { cpu: "100m", memory: "512Mi" } },
      mounts: [
        { volume: secretVolume(SECRETS.webhookClient), path: "/etc/kubernetes/worker-kubeconfig" },
        { volume: secretVolume(SECRETS.webhookServing), path: "/tmp/k8s-webhook-server/serving-certs" },
        { volume: configMapVolume(CA_BUNDLE.name), path: "/etc/kubernetes/pki/ca-bundle" },
      ],
    },
  });
}

export function serviceReconciler({ namespace }: Pick<Settings, "namespace">): Service {
  const labels = { app: WEBHOOK };
  const ports = [{ ...PORT, port: 443, targetPort: CONTAINER_PORT }];
  return service({ name: WEBHOOK, namespace, labels }, { selector: labels, ports });
}
