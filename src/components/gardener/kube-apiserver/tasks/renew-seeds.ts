import type { V1ConfigMap } from "@kubernetes/client-node";
import { OPERATION_ANNOTATION, PUBLISHED_ROOT_CA, SEED, seedRef } from "../../../../gardener-api/index.ts";
import { ignoring, listSome, READY, waiting, type Live } from "../../../../kube/index.ts";
import { ANY, type Task, type TaskContext, type TaskWriter } from "../../../../operation/index.ts";
import { VIRTUAL_GARDEN } from "../../common/names.ts";

/** What every gardenlet must do before a rotation goes on. */
export interface Renewal {
  /** Such as `server-ca`. */
  subject: string;
  /** The fingerprint of the new CA or key. */
  fingerprint: string;
  operation: "renew-kubeconfig" | "renew-garden-access-secrets";
  /** A CA that the garden must have published before the gardenlets are asked. */
  published?: string;
  /** The next stage needs the renewal, so the run waits for it. Otherwise the gardenlets are only asked. */
  awaited: boolean;
}

const ROOT_CAS = { cluster: VIRTUAL_GARDEN, ref: PUBLISHED_ROOT_CA };
const SEEDS = { ...SEED, metadataOnly: true };
/** How long a run waits for the gardenlets before it leaves the rest of the rotation to the next run. */
const PATIENCE_MS = 120_000;
const PAUSE_MS = 1_000;
const MAX_NAMED = 5;

const markOf = ({ subject }: Renewal): string => `groundwork/renewal-${subject}`;

/**
 * Asks for the Seed's next renewal, and gives those that are not finished. A Seed has one operation annotation at a
 * time, which its gardenlet removes when it is done. Our own annotation records that the gardenlet was asked.
 */
async function advance(garden: TaskWriter, seed: Live, renewals: readonly Renewal[]): Promise<Renewal[]> {
  const { annotations = {}, resourceVersion } = seed.metadata;
  const unasked = renewals.filter((renewal) => annotations[markOf(renewal)] !== renewal.fingerprint);
  const busyWith = annotations[OPERATION_ANNOTATION];
  const [next] = unasked;
  if (next && busyWith === undefined) {
    const marks = { [OPERATION_ANNOTATION]: next.operation, [markOf(next)]: next.fingerprint };
    await garden.patch(seed, { metadata: { resourceVersion, annotations: marks } }).catch(ignoring(404, 409));
  }
  return renewals.filter((renewal) => unasked.includes(renewal) || renewal.operation === busyWith);
}

/** Asks each Seed's gardenlet for its next renewal. Gives the Seeds that the rotation must still wait for. */
async function askSeeds(context: TaskContext<unknown>, renewals: readonly Renewal[]): Promise<string[]> {
  const garden = context.read(VIRTUAL_GARDEN);
  const seeds = await garden.list(SEEDS);
  if (!seeds) throw new Error(`${garden.label}: Seeds are not served, so no gardenlet can be asked`);
  const late: string[] = [];
  for (const seed of seeds) {
    const open = await advance(context.write(VIRTUAL_GARDEN), seed, renewals);
    if (open.some(({ awaited }) => awaited)) late.push(seed.metadata.name);
  }
  return late;
}

export function renewSeedsTask(renewals: readonly Renewal[]): Task<unknown> {
  return {
    title: "Have the gardenlets renew their credentials",
    effects: [
      {
        cluster: VIRTUAL_GARDEN,
        ref: seedRef(ANY),
        action: "change",
        detail: "ask its gardenlet to renew",
        possible: !renewals.some(({ awaited }) => awaited),
      },
    ],
    run: async (context) => {
      for (const { published } of renewals) {
        const holds = (live: Live) =>
          (live as Live<V1ConfigMap>).data?.["ca.crt"]?.includes(published ?? "")
            ? READY
            : waiting("the new CA is not published yet");
        if (published) await context.waitFor(ROOT_CAS, holds);
      }
      const ms = context.wait ? Math.min(PATIENCE_MS, context.remainingMs() / 2) : 0;
      let late: string[] = [];
      await context.waitUntil({ pauseMs: PAUSE_MS, patience: { ms } }, async () => {
        late = await askSeeds(context, renewals);
        return late.length > 0 ? `waiting for ${listSome(late, MAX_NAMED)}` : undefined;
      });
      if (late.length === 0) return;
      return {
        pending: `Go on with the rotation: the gardenlets of the Seeds ${listSome(late, MAX_NAMED)} have not renewed their credentials yet. Run again.`,
      };
    },
  };
}
