import { kubeconfigText } from "../../../../credentials/index.ts";
import { deployment, unhooked, httpProbe, mount, PROBATION_SECONDS, startingBy } from "../../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../../operation/index.ts";
import { bundleOf, parseCertificate } from "../../../../pki/index.ts";
import { VERSION_ANNOTATION } from "../../names.ts";
import { API_SERVER_HOST, labelsOf, metadataOf, SERVICE_ACCOUNT_KEYS, SIGNER_STEM } from "../names.ts";
import { imageAt, type GardenSettings, type KubernetesSettings } from "../settings/index.ts";
import { signingSecret } from "./api-server.ts";
import { chainSecret, type KubernetesMaterial } from "./material.ts";
import { command, gardenPod, switches } from "./pod.ts";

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

/** Its Secret and its Deployment. */
export function controllerManager(
  settings: GardenSettings,
  kubernetes: KubernetesSettings,
  material: KubernetesMaterial,
): { files: Desired[]; workload: Desired } {
  const { version, serverCA, clientCA, sniTrust = "" } = material;
  const { ca, tls } = clientCA.inUse;
  const own = chainSecret("kube-controller-manager", "clientCA", clientCA, {
    kubeconfig: kubeconfigText({
      name: "garden",
      server: `https://${API_SERVER_HOST}`,
      ca: serverCA.serving.trust,
      user: tls,
    }),
    // Gardenlets replace whom they trust with this.
    "root-ca.crt": bundleOf(serverCA.serving.trust, sniTrust),
    // It exits on a bundle.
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
    "feature-gates": switches(kubernetes.given.featureGates),
    // There is never more than one pod, and its successor would wait out its Lease.
    "leader-elect": false,
  };
  const probe = (timing: object) => httpProbe("/healthz", PORT, { timeoutSeconds: 15, ...timing }, "HTTPS");
  const container = {
    name: "kube-controller-manager",
    image: imageAt(kubernetes.controllerManager.image, version),
    command: command("kube-controller-manager", flags),
    resources: kubernetes.controllerManager.resources,
    startupProbe: startingBy(probe({})),
    livenessProbe: probe({ periodSeconds: 10 }),
    mounts: [mount(own, FILES), mount(signingSecret(material), KEYS)],
  };
  const workload = deployment({
    metadata: { ...metadataOf("kube-controller-manager"), annotations: { [VERSION_ANNOTATION]: version } },
    matchLabels: labelsOf("kube-controller-manager"),
    replicas: 1,
    // Once it has rolled out, nothing signs with a former key.
    minReadySeconds: PROBATION_SECONDS,
    strategy: { type: "Recreate" },
    pod: gardenPod(settings, { containers: [container] }),
  });
  return { files: [inRuntime(own)], workload: inRuntime(unhooked(workload)) };
}
