import { isIP } from "node:net";
import type { LeaderElection } from "../../../../../schemas/gardener/types.ts";
import { checkSelector, readDuration, type FieldPath, type Findings } from "../../../../imports/index.ts";
import { canonicalAddress } from "../../../../pki/index.ts";
import { SERVICE_PORT } from "../../names.ts";
import { has, versionsWith, type GardenerVersion } from "../versions.ts";
import { checkResourceLimits } from "./resource-limits.ts";
import { configurationPath, type GardenerInput } from "../model.ts";

/** A Lease keeps its duration as 32 bits of seconds. */
const LONGEST_LEASE_SECONDS = 2 ** 31 - 1;
const OURS = "must be absent: Groundwork sets it";

/** The three configuration files, whose programs pass over a field that they do not know. */
export function checkConfigs(input: GardenerInput, version: GardenerVersion): void {
  checkControllerManager(input, version);
  checkScheduler(input);
  checkAdmissionController(input);
}

function checkControllerManager({ imports, findings }: GardenerInput, version: GardenerVersion): void {
  const at = (...path: FieldPath) => configurationPath("controller-manager", "config", ...path);
  const { config } = imports.gardenerControllerManager.componentConfiguration;
  if (config.gardenClientConnection.kubeconfig) findings.error(at("gardenClientConnection", "kubeconfig"), OURS);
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

function checkScheduler({ imports, findings }: GardenerInput): void {
  const at = (...path: FieldPath) => configurationPath("scheduler", "config", ...path);
  const { config } = imports.gardenerScheduler.componentConfiguration;
  if (config.clientConnection.kubeconfig) findings.error(at("clientConnection", "kubeconfig"), OURS);
  checkLeaderElection(config.leaderElection, at("leaderElection"), findings);
  checkListeners(config.server, ["healthProbes", "metrics"], at("server"), findings);
}

function checkAdmissionController({ imports, findings }: GardenerInput): void {
  const at = (...path: FieldPath) => configurationPath("admission-controller", "config", ...path);
  const { gardenClientConnection, server } = imports.gardenerAdmissionController.componentConfiguration.config;
  if (gardenClientConnection.kubeconfig) findings.error(at("gardenClientConnection", "kubeconfig"), OURS);
  if (server.webhooks.tls?.serverCertDir) findings.error(at("server", "webhooks", "tls", "serverCertDir"), OURS);
  checkListeners(server, ["webhooks", "healthProbes", "metrics"], at("server"), findings);
  if (server.metrics.port === SERVICE_PORT) {
    findings.error(at("server", "metrics", "port"), "is taken: the Service has the webhooks on that port");
  }
  checkResourceLimits(server.resourceAdmissionConfiguration, at("server", "resourceAdmissionConfiguration"), findings);
}

function checkListeners<Name extends string>(
  server: Record<NoInfer<Name>, { bindAddress?: string; port: number }>,
  names: Name[],
  path: FieldPath,
  findings: Findings,
): void {
  for (const name of names) {
    const { bindAddress, port } = server[name];
    const first = names.find((other) => server[other].port === port);
    if (first !== name) findings.error([...path, name, "port"], `is ${port}, which is also the port of ${first}`);
    const address = bindAddress?.toLowerCase() === "localhost" ? "127.0.0.1" : bindAddress;
    if (address && !isIP(address)) {
      findings.error([...path, name, "bindAddress"], "must be an IP address, such as 0.0.0.0");
    } else if (name !== "metrics" && /^(127\.|::1$)/.test(canonicalAddress(address ?? ""))) {
      findings.error(
        [...path, name, "bindAddress"],
        "must not be a loopback address: it is called from outside the pod",
      );
    }
  }
}

function checkLeaderElection(election: LeaderElection, path: FieldPath, findings: Findings): void {
  if (election.resourceLock !== "leases") {
    findings.warn([...path, "resourceLock"], "becomes leases: Kubernetes has dropped the other kinds of lock");
    election.resourceLock = "leases";
  }
  if (!election.leaderElect) return;
  const [lease, renew, retry] = (["leaseDuration", "renewDeadline", "retryPeriod"] as const).map((field) =>
    readDuration(election[field], [...path, field], findings, "1ms", LONGEST_LEASE_SECONDS),
  );
  if (lease && renew && lease <= renew) {
    findings.error([...path, "leaseDuration"], `must be longer than renewDeadline, which is ${election.renewDeadline}`);
  }
  // The client adds up to a fifth to each wait.
  if (renew && retry && renew <= retry * 1.2) {
    findings.error(
      [...path, "renewDeadline"],
      `must be more than 1.2 times retryPeriod, which is ${election.retryPeriod}`,
    );
  }
}
