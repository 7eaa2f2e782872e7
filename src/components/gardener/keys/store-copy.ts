// The copy of the sealed exports in the backup store. A run puts it there itself if it has a key that no copy has yet.
// After any other change of the text, such as a renewed certificate, the next backup does that.
import { digestOf } from "../../../kube/index.ts";
import type { Task, TaskContext } from "../../../operation/index.ts";
import type { DeployedGarden } from "../deployed-garden.ts";
import {
  AGENT_PERMISSIONS,
  agentEffects,
  AgentFailure,
  jobContextOf,
  ownerIdOf,
  runAgent,
  writeRules,
} from "../etcd/index.ts";
import { titledChains, type GardenerState, type StoreCopy } from "../state.ts";
import type { HeldKeys } from "./held-keys.ts";

const NOT_COPIED = "The sealed exports could not be copied into the backup store, so no new key is put into use.";

/**
 * What the store must have, for a stage with this state and these keys. Undefined unless the store is a remote: a
 * claim may be lost together with the cluster, so a copy there does not count.
 */
export function wantedCopy(
  state: GardenerState,
  { lastingKeys, authorities }: HeldKeys,
  recipients: readonly string[],
): StoreCopy | undefined {
  const { remote, secretRef, server } = state.virtualGarden?.etcd?.backup || {};
  if (remote === undefined) return undefined;
  const keys = [...lastingKeys.map(({ id }) => id), ...authorities.flatMap(({ key }) => key ?? [])];
  return { destination: digestOf([remote, secretRef, server, recipients]), keys: [...new Set(keys)].sort() };
}

export function isCovered(wanted: StoreCopy, arrived: StoreCopy | undefined): boolean {
  return wanted.destination === arrived?.destination && wanted.keys.every((key) => arrived.keys.includes(key));
}

/** Whether a rotation has come to the step at which its new key or CA is used. */
export function usesNewKey({ encryption, virtualGarden: garden }: GardenerState): boolean {
  const { encryption: ofGarden, serviceAccount } = garden?.kubernetes ?? {};
  return (
    [encryption, ofGarden].some((one) => one?.change?.step === "write") ||
    titledChains(garden).some(({ chain }) => chain.switched === true) ||
    (serviceAccount?.accepted !== undefined && serviceAccount.signs === undefined)
  );
}

/** Fails the run unless the copy arrives. `textOf` gives the copy's text. */
export function copyTask(
  garden: DeployedGarden | undefined,
  textOf: (task: TaskContext<unknown>) => Promise<string>,
): Task<unknown> {
  const etcd = garden?.etcd;
  const store = etcd?.backupChoice.backup;
  if (!garden || !etcd || !store) throw new Error("a copy of the sealed exports needs a backup store");
  return {
    title: "Copy the sealed exports into the backup store",
    effects: agentEffects("mark", "copy the sealed exports into the store"),
    needs: AGENT_PERMISSIONS,
    run: async (task) => {
      const jobs = jobContextOf(etcd, ownerIdOf(garden), { sealedExports: await textOf(task) });
      await runAgent(task, jobs, { task: "mark", store, rules: writeRules(jobs, store) }).catch((cause: unknown) => {
        throw cause instanceof AgentFailure ? new Error(`${NOT_COPIED} ${cause.message}`, { cause }) : cause;
      });
    },
  };
}
