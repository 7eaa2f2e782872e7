import type { V1ServicePort } from "@kubernetes/client-node";
import { CORE_GROUP, has } from "../../../../../gardener-api/index.ts";
import type { FieldPath } from "../../../../../imports/index.ts";
import { mount, READ, rule, secret, when, type Rule } from "../../../../../manifests/index.ts";
import { SERVICE_PORT } from "../../../common/names.ts";
import { OPERATIONS_GROUP, SECURITY_GROUP, SEED_MANAGEMENT_GROUP } from "../../api-groups.ts";
import { metadataOf } from "../../metadata.ts";
import { configurationPath, type ControlPlaneSettings, type GardenerInput } from "../../model.ts";
import { ADMISSION_CONTROLLER_CERT } from "../../names.ts";
import { checkListeners, SET_BY_GROUNDWORK } from "../config-checks.ts";
import { configFilePod, metricsPort } from "../config-file.ts";
import { folderOf, kubeconfigFile } from "../mounts.ts";
import type { PodMaterial, Program, ProgramPod } from "../program.ts";
import { checkResourceLimits } from "./resource-limits.ts";

export const ADMISSION_CERT_FOLDER = folderOf("admission-controller", "srv");

function checkConfig({ imports, findings }: GardenerInput): void {
  const at = (...path: FieldPath) => configurationPath("gardenerAdmissionController", "config", ...path);
  const { gardenClientConnection, server } = imports.gardenerAdmissionController.componentConfiguration.config;
  if (gardenClientConnection.kubeconfig) findings.error(at("gardenClientConnection", "kubeconfig"), SET_BY_GROUNDWORK);
  if (server.webhooks.tls?.serverCertDir)
    findings.error(at("server", "webhooks", "tls", "serverCertDir"), SET_BY_GROUNDWORK);
  checkListeners(server, ["webhooks", "healthProbes", "metrics"], at("server"), findings);
  if (server.metrics.port === SERVICE_PORT) {
    findings.error(at("server", "metrics", "port"), "is taken: the Service has the webhooks on that port");
  }
  checkResourceLimits(server.resourceAdmissionConfiguration, at("server", "resourceAdmissionConfiguration"), findings);
}

function checkReplicas({ imports, findings }: GardenerInput): void {
  const { enabled, deploymentConfiguration } = imports.gardenerAdmissionController;
  if (deploymentConfiguration.replicaCount !== 0 || enabled === false) return;
  findings.error(
    ["gardenerAdmissionController", "deploymentConfiguration", "replicaCount"],
    "is 0, so its webhooks would refuse every request; to turn it off, set enabled: false",
  );
}

function rules({ version }: ControlPlaneSettings): Rule[] {
  const core = [
    "backupbuckets",
    "backupentries",
    "controllerdeployments",
    "controllerinstallations",
    "projects",
    "secretbindings",
    "seeds",
    "shoots",
    ...when(has(version, "admissionCoversInternalSecrets"), "internalsecrets", "shootstates"),
  ];
  return [
    rule(CORE_GROUP, core, READ),
    rule(SECURITY_GROUP, ["credentialsbindings"], READ),
    rule(SEED_MANAGEMENT_GROUP, ["gardenlets", "managedseeds"], READ),
    rule(OPERATIONS_GROUP, ["bastions"], READ),
    rule("", ["configmaps", "namespaces", "secrets", "serviceaccounts"], READ),
    rule("coordination.k8s.io", ["leases"], READ),
    rule("certificates.k8s.io", ["certificatesigningrequests"], READ),
    rule("authorization.k8s.io", ["subjectaccessreviews"], ["create"]),
  ];
}

function ports({ imports }: ControlPlaneSettings): V1ServicePort[] {
  const { server } = imports.gardenerAdmissionController.componentConfiguration.config;
  return [{ name: "https", port: SERVICE_PORT, targetPort: server.webhooks.port }, metricsPort(server)];
}

function pod(settings: ControlPlaneSettings, material: PodMaterial): ProgramPod {
  const { config: given } = settings.imports.gardenerAdmissionController.componentConfiguration;
  const kubeconfig = kubeconfigFile(settings, "admission-controller");
  const config = {
    ...given,
    gardenClientConnection: { ...given.gardenClientConnection, kubeconfig },
    server: { ...given.server, webhooks: { ...given.server.webhooks, tls: { serverCertDir: ADMISSION_CERT_FOLDER } } },
  };
  const file = { kind: "AdmissionController", name: "config.yaml", config };
  const base = configFilePod(settings, material, "admission-controller", { file, livenessDelaySeconds: 15 });
  const { name, crt, key } = ADMISSION_CONTROLLER_CERT;
  const serving = material.admissionController;
  const certificate = secret(metadataOf("admission-controller", name), { [crt]: serving?.crt, [key]: serving?.key });
  return {
    ...base,
    mounts: [...base.mounts, mount(certificate, ADMISSION_CERT_FOLDER)],
    // The program exits at once on SIGTERM, while the Service still sends it calls. A failed call denies the request.
    lifecycle: { preStop: { sleep: { seconds: 5 } } },
  };
}

export const admissionControllerProgram: Program = {
  title: "admission controller",
  key: "admissionController",
  block: "gardenerAdmissionController",
  defaultRequests: { cpu: "100m", memory: "200Mi" },
  minimumMemory: "25Mi",
  checks: [checkConfig, checkReplicas],
  // Where the imports do not say, this depends on the live installation, so the settings alone cannot tell.
  isEnabled: (_settings, { admissionController }) => Boolean(admissionController),
  rules,
  roleBinding: "gardener.cloud:admission-controller",
  service: (settings) => ({ ports: ports(settings) }),
  pod,
};
