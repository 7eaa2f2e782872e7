import type { ObjectRef } from "../../kube/index.ts";
import type { DiagnosisRules, Examination, Probe } from "../../operation/index.ts";
import { checkServer, isDeployedByUs } from "./common/diagnosis.ts";
import { HOME, runtimeRef, VIRTUAL_GARDEN } from "./common/names.ts";
import { checkExternalGarden, controlPlaneProbes, gardenerEvidence, gardenRoute } from "./control-plane/index.ts";
import { checkDeployedEtcd, STATEFUL_SET } from "./etcd/index.ts";
import { API_SERVER_DEPLOYMENT, CONTROLLER_MANAGER_DEPLOYMENT } from "./kube-apiserver/index.ts";

/** The links, in the order in which each depends on the ones before it. */
function examine(examination: Examination): ReturnType<DiagnosisRules["examine"]> {
  const { clusters, answerOf, checkWorkload } = examination;
  const controlPlane = controlPlaneProbes(examination);
  const ifDeployed =
    (ref: ObjectRef, deployed: Probe, external: Probe): Probe =>
    async () =>
      (await isDeployedByUs(examination, ref)) ? deployed() : external();

  const etcd = ifDeployed(STATEFUL_SET, () => checkDeployedEtcd(examination), controlPlane.externalEtcd);
  const kubeApiServer = ifDeployed(
    API_SERVER_DEPLOYMENT,
    () => checkServer(examination, API_SERVER_DEPLOYMENT),
    () => checkExternalGarden(examination),
  );
  const kubeControllerManager = ifDeployed(
    CONTROLLER_MANAGER_DEPLOYMENT,
    () => checkWorkload(runtimeRef(CONTROLLER_MANAGER_DEPLOYMENT)),
    async () => [],
  );
  const gardenAnswer: Probe = async () => [answerOf(VIRTUAL_GARDEN) ?? []].flat();
  const links = {
    etcd: [etcd],
    ...(clusters.includes(VIRTUAL_GARDEN) && { "kube-apiserver": [kubeApiServer, gardenAnswer] }),
    "Gardener API": controlPlane.api,
    webhooks: controlPlane.webhooks,
    programs: [kubeControllerManager, ...controlPlane.programs],
  };
  return { links, garden: controlPlane.garden };
}

export const diagnosis: DiagnosisRules = {
  home: HOME,
  routes: { [VIRTUAL_GARDEN]: gardenRoute },
  examine,
  evidence: gardenerEvidence,
};
