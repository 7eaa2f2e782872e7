import { has, versionsWith, type GardenerVersion } from "../../../../../gardener-api/index.ts";
import { checkSelector, type FieldPath } from "../../../../../imports/index.ts";
import { rule } from "../../../../../manifests/index.ts";
import { configurationPath, type ControlPlaneSettings, type GardenerInput } from "../../model.ts";
import { checkLeaderElection, checkListeners, SET_BY_GROUNDWORK } from "../config-checks.ts";
import { configFilePod, metricsPort } from "../config-file.ts";
import { COMMON_FEATURE_GATES, filterFeatureGates, type KnownNames } from "../known-names.ts";
import { kubeconfigFile } from "../mounts.ts";
import type { PodMaterial, Program, ProgramPod } from "../program.ts";

const FEATURE_GATES: KnownNames = {
  what: "feature gate of the controller manager",
  always: COMMON_FEATURE_GATES,
  sometimes: { DisableNginxIngressInShoot: "disableNginxIngressGate" },
  dropped: ["CachedRuntimeClients", "RotateSSHKeypairOnMaintenance", "UseDNSRecords"],
};

function checkConfig(input: GardenerInput, version: GardenerVersion): void {
  const { imports, findings } = input;
  const at = (...path: FieldPath) => configurationPath("gardenerControllerManager", "config", ...path);
  const { config } = imports.gardenerControllerManager.componentConfiguration;
  filterFeatureGates(config, FEATURE_GATES, { path: at(), version, input });
  if (config.gardenClientConnection.kubeconfig)
    findings.error(at("gardenClientConnection", "kubeconfig"), SET_BY_GROUNDWORK);
  checkLeaderElection(config.leaderElection, at("leaderElection"), findings);
  checkListeners(config.server, ["healthProbes", "metrics"], at("server"), findings);

  const trait = "controllerCacheAndReferenceSettings";
  for (const field of ["cacheSyncTimeout", "controllerDeploymentReference"] as const) {
    if (config.controllers[field] === undefined || has(version, trait)) continue;
    findings.warn(at("controllers", field), `is ignored: it exists only in ${versionsWith(trait)}`);
    delete config.controllers[field];
  }
  for (const [index, { projectSelector }] of (config.controllers.project?.quotas ?? []).entries()) {
    checkSelector(projectSelector, at("controllers", "project", "quotas", index, "projectSelector"), findings);
  }
}

function pod(settings: ControlPlaneSettings, material: PodMaterial): ProgramPod {
  const { config: given } = settings.imports.gardenerControllerManager.componentConfiguration;
  const kubeconfig = kubeconfigFile(settings, "controller-manager");
  const config = { ...given, gardenClientConnection: { ...given.gardenClientConnection, kubeconfig } };
  const file = { kind: "ControllerManager", name: "config.yaml", config };
  return configFilePod(settings, material, "controller-manager", { file, livenessDelaySeconds: 30 });
}

export const controllerManagerProgram: Program = {
  title: "controller manager",
  key: "controllerManager",
  block: "gardenerControllerManager",
  defaultRequests: { cpu: "100m", memory: "100Mi" },
  minimumMemory: "300Mi",
  checks: [checkConfig],
  rules: () => [rule("*", ["*"], ["*"])],
  service: ({ imports }) => ({
    ports: [metricsPort(imports.gardenerControllerManager.componentConfiguration.config.server)],
  }),
  pod,
};
