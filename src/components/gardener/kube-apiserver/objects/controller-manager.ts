import { kubeconfigText } from "../../../../credentials/index.ts";
import {
  deployment,
  httpProbe,
  mount,
  PROBATION_SECONDS,
  startupProbeFrom,
  withWebhookSkipLabels,
} from "../../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../../operation/index.ts";
import { bundleOf, parseCertificate } from "../../../../pki/index.ts";
import { chainSecret, SIGNER_STEM } from "../../common/chains.ts";
import { imageAt } from "../../common/images.ts";
import { componentLabels, componentMetadata, VERSION_ANNOTATION } from "../../common/names.ts";
import { formatSwitches, gardenPod, programCommand } from "../../common/pods.ts";
import { API_SERVER_HOST, KUBE_CHAIN_SECRETS, SERVICE_ACCOUNT_KEYS } from "../names.ts";
import type { KubeApiServerSettings } from "../settings/model.ts";
import { signingSecret } from "./api-server.ts";
import type { KubeApiServerMaterial } from "./material.ts";

const FILES = "/etc/kubernetes/controller-manager";
const KEYS = "/etc/kubernetes/service-accounts";
const PORT = 10_257;

/** Named one by one, since each Kubernetes minor adds controllers for workloads, whose APIs are off. */
const CONTROLLERS = [
  "namespace",
  "serviceaccount",
  "serviceaccount-token",
  "clusterrole-aggregation",
  "garbagecollector",
  "resourcequota",
  "csrsigning",
  "csrapproving",
  "csrcleaner",
  "bootstrapsigner",
  "tokencleaner",
  "root-ca-cert-publisher",
  "validatingadmissionpolicy-status-controller",
];

/** What the controller manager publishes. Gardenlets replace their trusted CAs with this bundle. */
export function rootCAsOf({ serverCA, sniTrust = "" }: KubeApiServerMaterial): string {
  return bundleOf(serverCA.serving.trust, sniTrust);
}

/** The controller manager's Secret and its Deployment. */
export function controllerManager(
  settings: KubeApiServerSettings,
  material: KubeApiServerMaterial,
): { files: Desired[]; workload: Desired } {
  const { version, serverCA, clientCA } = material;
  const { ca, tls } = clientCA.inUse;
  const own = chainSecret(componentMetadata("kube-controller-manager", KUBE_CHAIN_SECRETS.clientCA), clientCA, {
    kubeconfig: kubeconfigText({
      name: "garden",
      server: `https://${API_SERVER_HOST}`,
      ca: serverCA.serving.trust,
      user: tls,
    }),
    "root-ca.crt": rootCAsOf(material),
    // The controller manager exits if this file holds more than one certificate.
    [`${SIGNER_STEM}.crt`]: parseCertificate(ca.crt).pem,
    [`${SIGNER_STEM}.key`]: ca.key,
  });
  const kubeconfig = `${FILES}/kubeconfig`;
  const flags = {
    kubeconfig,
    "authentication-kubeconfig": kubeconfig,
    "authorization-kubeconfig": kubeconfig,
    controllers: CONTROLLERS.join(","),
    "use-service-account-credentials": true,
    "root-ca-file": `${FILES}/root-ca.crt`,
    "service-account-private-key-file": `${KEYS}/${SERVICE_ACCOUNT_KEYS.key}`,
    "cluster-signing-kube-apiserver-client-cert-file": `${FILES}/${SIGNER_STEM}.crt`,
    "cluster-signing-kube-apiserver-client-key-file": `${FILES}/${SIGNER_STEM}.key`,
    "cluster-signing-duration": "48h",
    "kube-api-qps": 100,
    "kube-api-burst": 200,
    profiling: false,
    "secure-port": PORT,
    "concurrent-gc-syncs": 250,
    "concurrent-namespace-syncs": 100,
    "concurrent-resource-quota-syncs": 100,
    "resource-quota-sync-period": "1m",
    "feature-gates": formatSwitches(settings.given.featureGates),
    // A pod on a node that is cut off may keep running beside its replacement.
    "leader-elect": true,
  };
  const probe = (timing: object) => httpProbe("/healthz", PORT, { timeoutSeconds: 15, ...timing }, "HTTPS");
  const container = {
    name: "kube-controller-manager",
    image: imageAt(settings.controllerManager.image, version),
    command: programCommand("kube-controller-manager", flags),
    resources: settings.controllerManager.resources,
    startupProbe: startupProbeFrom(probe({})),
    livenessProbe: probe({ periodSeconds: 10 }),
    mounts: [mount(own, FILES), mount(signingSecret(material), KEYS)],
  };
  const workload = deployment({
    metadata: { ...componentMetadata("kube-controller-manager"), annotations: { [VERSION_ANNOTATION]: version } },
    matchLabels: componentLabels("kube-controller-manager"),
    replicas: 1,
    minReadySeconds: PROBATION_SECONDS,
    // `Recreate` would wait for ever for a pod on a node that is down.
    strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
    pod: gardenPod(settings.pods, { containers: [container] }),
  });
  return { files: [inRuntime(own)], workload: inRuntime(withWebhookSkipLabels(workload)) };
}
