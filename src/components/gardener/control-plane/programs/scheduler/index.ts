import { CORE_GROUP, type GardenerVersion } from "../../../../../gardener-api/index.ts";
import type { FieldPath } from "../../../../../imports/index.ts";
import { READ, rule, type Rule } from "../../../../../manifests/index.ts";
import { configurationPath, type ControlPlaneSettings, type GardenerInput } from "../../model.ts";
import { checkLeaderElection, checkListeners, SET_BY_GROUNDWORK } from "../config-checks.ts";
import { configFilePod, metricsPort } from "../config-file.ts";
import { COMMON_FEATURE_GATES, filterFeatureGates, type KnownNames } from "../known-names.ts";
import { kubeconfigFile } from "../mounts.ts";
import type { PodMaterial, Program, ProgramPod } from "../program.ts";

const FEATURE_GATES: KnownNames = { what: "feature gate of the scheduler", always: COMMON_FEATURE_GATES };

function checkConfig(input: GardenerInput, version: GardenerVersion): void {
  const { imports, findings } = input;
  const at = (...path: FieldPath) => configurationPath("gardenerScheduler", "config", ...path);
  const { config } = imports.gardenerScheduler.componentConfiguration;
  filterFeatureGates(config, FEATURE_GATES, { path: at(), version, input });
  if (config.clientConnection.kubeconfig) findings.error(at("clientConnection", "kubeconfig"), SET_BY_GROUNDWORK);
  checkLeaderElection(config.leaderElection, at("leaderElection"), findings);
  checkListeners(config.server, ["healthProbes", "metrics"], at("server"), findings);
}

function rules({ imports }: ControlPlaneSettings): Rule[] {
  const { resourceName } = imports.gardenerScheduler.componentConfiguration.config.leaderElection;
  const lease = resourceName ?? "gardener-scheduler-leader-election";
  return [
    rule(["", "events.k8s.io"], ["events"], ["create", "patch", "update"]),
    rule("", ["configmaps"], [...READ, "create", "update", "patch", "delete"]),
    rule(CORE_GROUP, ["cloudprofiles", "namespacedcloudprofiles", "projects", "seeds"], READ),
    rule(CORE_GROUP, ["shoots", "shoots/status"], [...READ, "update", "patch"]),
    rule(CORE_GROUP, ["shoots/binding"], ["update"]),
    rule("coordination.k8s.io", ["leases"], ["create"]),
    rule("coordination.k8s.io", ["leases"], ["get", "watch", "update"], [lease]),
  ];
}

function pod(settings: ControlPlaneSettings, material: PodMaterial): ProgramPod {
  const { config: given } = settings.imports.gardenerScheduler.componentConfiguration;
  const kubeconfig = kubeconfigFile(settings, "scheduler");
  const config = { ...given, clientConnection: { ...given.clientConnection, kubeconfig } };
  const file = { kind: "Scheduler", name: "schedulerconfiguration.yaml", config };
  return configFilePod(settings, material, "scheduler", { file, livenessDelaySeconds: 15 });
}

export const schedulerProgram: Program = {
  title: "scheduler",
  key: "scheduler",
  block: "gardenerScheduler",
  defaultRequests: { cpu: "50m", memory: "50Mi" },
  minimumMemory: "25Mi",
  checks: [checkConfig],
  rules,
  service: ({ imports }) => ({ ports: [metricsPort(imports.gardenerScheduler.componentConfiguration.config.server)] }),
  pod,
};
