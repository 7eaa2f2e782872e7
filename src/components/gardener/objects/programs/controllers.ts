import { ALL_AT_ONCE, configMap, httpProbe, mount, secret } from "../../../../manifests/index.ts";
import { stableYaml } from "../../../../operation/index.ts";
import type { Material, Serving } from "../material.ts";
import { ADMISSION_CONTROLLER_CERT, workloadName, type Role } from "../../names.ts";
import { PROGRAM_FIELDS, type Settings } from "../../settings/model.ts";
import type { Particulars } from "./deployment.ts";
import { accessMounts, folderOf, kubeconfigFile, type Mount } from "./mounts.ts";
import { metadataOf } from "../metadata.ts";

/** The three programs that take a configuration file and no other flag. */
type Controller = Exclude<Role, "apiserver">;

const FACTS = {
  "controller-manager": { kind: "ControllerManager", file: "config.yaml", livenessDelay: 30 },
  scheduler: { kind: "Scheduler", file: "schedulerconfiguration.yaml", livenessDelay: 15 },
  "admission-controller": { kind: "AdmissionController", file: "config.yaml", livenessDelay: 15 },
};

const CERTIFICATE_FOLDER = folderOf("admission-controller", "srv");

export function controllerParticulars(
  settings: Settings,
  material: Pick<Material, "admissionController" | "kubeconfigs">,
  role: Controller,
): Particulars {
  const { kind, file, livenessDelay } = FACTS[role];
  const type = { apiVersion: `${kind.toLowerCase()}.config.gardener.cloud/v1alpha1`, kind: `${kind}Configuration` };
  const folder = folderOf(role, "config");
  const source = configMap(metadataOf(role, `${workloadName(role)}-configmap`), {
    [file]: stableYaml({ ...type, ...completed(settings, role) }),
  });
  const { port } = settings.imports[PROGRAM_FIELDS[role].block].componentConfiguration.config.server.healthProbes;
  const serving = role === "admission-controller" ? material.admissionController : undefined;
  return {
    args: [`--config=${folder}/${file}`],
    mounts: [
      mount(source, folder),
      ...accessMounts(settings, material, role),
      ...(serving ? [certificate(serving)] : []),
    ],
    livenessProbe: httpProbe("/healthz", port, { initialDelaySeconds: livenessDelay, timeoutSeconds: 5 }),
    readinessProbe: httpProbe("/readyz", port, { timeoutSeconds: 5 }),
    rollout: ALL_AT_ONCE,
    // It exits at once on SIGTERM, before the Service has stopped sending it calls that fail closed.
    ...(serving && { lifecycle: { preStop: { sleep: { seconds: 5 } } } }),
  };
}

function certificate({ crt, key }: Serving): Mount {
  const names = ADMISSION_CONTROLLER_CERT;
  const source = secret(metadataOf("admission-controller", names.name), { [names.crt]: crt, [names.key]: key });
  return mount(source, CERTIFICATE_FOLDER);
}

/** The imported configuration, with the paths that we choose. */
function completed(settings: Settings, role: Controller): object {
  const { imports } = settings;
  const kubeconfig = kubeconfigFile(settings, role);
  if (role === "scheduler") {
    const { config } = imports.gardenerScheduler.componentConfiguration;
    return { ...config, clientConnection: { ...config.clientConnection, kubeconfig } };
  }
  const { config } = imports[PROGRAM_FIELDS[role].block].componentConfiguration;
  const connected = { ...config, gardenClientConnection: { ...config.gardenClientConnection, kubeconfig } };
  if (role === "controller-manager") return connected;
  const { server } = imports.gardenerAdmissionController.componentConfiguration.config;
  const webhooks = { ...server.webhooks, tls: { serverCertDir: CERTIFICATE_FOLDER } };
  return { ...connected, server: { ...server, webhooks } };
}
