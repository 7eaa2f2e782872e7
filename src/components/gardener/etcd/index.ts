// The etcd that Groundwork deploys: its members, its backups and restores. Other modules import only this file.
export { etcdAccessAt, type EtcdAccess } from "./access.ts";
export { ownerIdOf } from "./backup/owner.ts";
export { DEFAULT_BACKUP } from "./backup/settings.ts";
export { writeRules } from "./backup/rules.ts";
export { assessEtcd, decideEtcd, jobContextOf, type EtcdAssessment, type EtcdDecision } from "./decide.ts";
export { etcdObjectsToPurge } from "./deletion.ts";
export { checkDeployedEtcd } from "./diagnosis.ts";
export type { AgentContext, AgentKeys } from "./jobs/agent-pod.ts";
export { AGENT_PERMISSIONS, agentEffects, AgentFailure, runAgent, runAgentJob } from "./jobs/agent.ts";
export { BOOTSTRAP, ETCD_CHAIN_TITLES, ETCD_SECRETS, ETCD_URL, STATEFUL_SET, type EtcdChainName } from "./names.ts";
export { observeEtcd, type LiveEtcd } from "./observe.ts";
export { givenUpBy, prefersSurvivor, presentDataOf, type PresentData } from "./restore/given-up.ts";
export { restoreProgress, type RestoreProgress } from "./restore/progress.ts";
export { describeTarget, importOf, type RestoreRequest } from "./restore/request.ts";
export { readEtcdSettings, type EtcdSettings, type Store } from "./settings.ts";
export { etcdStageAt, type EtcdStage } from "./stage.ts";
export { finalEtcdState, type EtcdState, type RestoreOutcome } from "./state.ts";
export { storeCheckAfterRepair, storeCheckTask, type StoreCheckInputs } from "./store-check.ts";
