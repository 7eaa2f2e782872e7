import type { V1ConfigMap } from "@kubernetes/client-node";
import { configMapRef, ignoring, READY, sleep, waiting, type Live } from "../../../../kube/index.ts";
import { ANY, type Task, type TaskWriter } from "../../../../operation/index.ts";
import { PUBLIC_NAMESPACE } from "../../names.ts";

/** What every gardenlet must do before a rotation goes on. */
export interface Renewal {
  /** Such as `serverCA`. */
  subject: string;
  /** Of the new CA or key. */
  fingerprint: string;
  operation: "renew-kubeconfig" | "renew-garden-access-secrets";
  /** A CA that gardenlets must find published before they are asked. */
  published?: string;
  /** The next stage needs it done. Otherwise the gardenlets are only asked. */
  awaited: boolean;
}

const OPERATION = "gardener.cloud/operation";
const ROOT_CAS = { cluster: "second", ref: configMapRef(PUBLIC_NAMESPACE, "kube-root-ca.crt") };
const SEEDS = { apiVersion: "core.gardener.cloud/v1beta1", kind: "Seed", metadataOnly: true };
const PATIENCE_IN_TIMEOUTS = 24;
const PAUSE_MS = 1_000;
const MOST_NAMED = 5;

const markOf = ({ subject }: Renewal): string => `groundwork/renewal-${subject}`;

/** A Seed holds one operation at a time, which its gardenlet removes when done. Our mark says that it was asked. */
async function advance(garden: TaskWriter, seed: Live, renewals: readonly Renewal[]): Promise<Renewal[]> {
  const { annotations = {}, resourceVersion } = seed.metadata;
  const unasked = renewals.filter((one) => annotations[markOf(one)] !== one.fingerprint);
  const busyWith = annotations[OPERATION];
  const [next] = unasked;
  if (next && busyWith === undefined) {
    const marks = { [OPERATION]: next.operation, [markOf(next)]: next.fingerprint };
    await garden.patch(seed, { metadata: { resourceVersion, annotations: marks } }).catch(ignoring(404, 409));
  }
  return renewals.filter((one) => unasked.includes(one) || one.operation === busyWith);
}

export function renewSeedsTask(renewals: readonly Renewal[]): Task<unknown> {
  return {
    title: "Have the gardenlets renew their credentials",
    effects: [
      {
        cluster: "second",
        ref: { apiVersion: SEEDS.apiVersion, kind: SEEDS.kind, name: ANY },
        action: "change",
        detail: "ask its gardenlet to renew",
        possible: !renewals.some(({ awaited }) => awaited),
      },
    ],
    run: async (context) => {
      const garden = context.read("second");
      for (const { published } of renewals) {
        const holds = (live: Live) =>
          (live as Live<V1ConfigMap>).data?.["ca.crt"]?.includes(published ?? "")
            ? READY
            : waiting("the new CA is not published yet");
        if (published) await context.waitFor(ROOT_CAS, holds);
      }
      const until =
        performance.now() + Math.min(garden.settings.timeoutMs * PATIENCE_IN_TIMEOUTS, context.remainingMs() / 2);
      for (;;) {
        const late: string[] = [];
        const seeds = await garden.list(SEEDS);
        if (!seeds) throw new Error(`${garden.label}: Seeds are not served, so no gardenlet can be asked`);
        for (const seed of seeds) {
          if ((await advance(context.write("second"), seed, renewals)).some(({ awaited }) => awaited))
            late.push(seed.metadata.name);
        }
        if (late.length === 0) return;
        const names =
          late.slice(0, MOST_NAMED).join(", ") +
          (late.length > MOST_NAMED ? ` and ${late.length - MOST_NAMED} more` : "");
        if (!context.wait || performance.now() > until) {
          return {
            pending: `Go on with the rotation: the gardenlets of the Seeds ${names} have not renewed their credentials yet. Run again.`,
          };
        }
        context.progress(`waiting for ${names}`);
        await sleep(PAUSE_MS, context.signal);
      }
    },
  };
}
