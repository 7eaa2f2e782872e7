import { kubeconfigText } from "../../../credentials/index.ts";
import { encodeData, refOf, sleep, type KubeObject } from "../../../kube/index.ts";
import { secret } from "../../../manifests/index.ts";
import { fetchTokens, inSeed, inGarden, isListed, NOT_YET_KNOWN } from "../../../operation/index.ts";
import type { ClusterRef, Desired, Task, Wave } from "../../../operation/index.ts";
import { metadataOf } from "../names.ts";
import { bootstrapAccount, bootstrapPlaces, bootstrapToken, TOKEN_SECONDS } from "../objects/bootstrap.ts";
import type { LiveAccess } from "../observe/access.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenletState } from "../state.ts";
import type { AccessStep } from "./access.ts";

type Waves = Wave<GardenletState>[];

const PAUSE_MS = 250;

function tokenCheck(token: string): Task<GardenletState> {
  return {
    title: "Try the bootstrap token",
    run: async ({ read, signal }) => {
      const garden = read("garden");
      for (
        const until = performance.now() + 2 * garden.settings.timeoutMs;
        !(await garden.acceptsToken(token));
        await sleep(PAUSE_MS, signal)
      ) {
        if (performance.now() < until) continue;
        throw new Error(
          "The garden accepts no bootstrap token. Start its kube-apiserver with --enable-bootstrap-token-auth, or use the bootstrapMethod serviceAccount.",
        );
      }
    },
  };
}

function bootstrapWaves(
  { seed, imports }: Settings,
  { secrets }: GardenletState,
  access: LiveAccess,
  now: Date,
): Waves {
  const transient = (object: KubeObject): Desired => inGarden(object, { ownership: "kept" });
  const made = imports.bootstrapMethod === "token" ? bootstrapToken(seed, now) : undefined;
  const objects = made ? [made.object] : bootstrapAccount(seed);
  const order = {
    account: { cluster: "garden", ref: refOf(bootstrapAccount(seed)[0]) },
    secret: undefined,
    fallback: false,
    expirationSeconds: TOKEN_SECONDS,
  };
  const { tokens, task } = fetchTokens<string, GardenletState>("Request a token", {
    kept: made ? [[seed, made.token]] : [],
    orders: made ? [] : [[seed, order]],
  });
  const kubeconfig = (): string =>
    kubeconfigText({
      name: "garden",
      server: access.server,
      ca: access.published,
      user: { token: tokens.get(seed) ?? NOT_YET_KNOWN },
    });
  return [
    { title: "Bootstrap access", objects: objects.map(transient), task: made ? tokenCheck(made.token) : task },
    {
      title: "Bootstrap kubeconfig",
      objects: () => [
        inSeed(secret(metadataOf(secrets.bootstrap), { kubeconfig: kubeconfig() }), { ownership: "kept" }),
      ],
    },
    // Only now, so that a run which dies has taken nothing from the gardenlet.
    {
      title: "Useless certificate",
      remove: access.stored && [{ cluster: "seed", ref: refOf(access.stored.secret), unmarked: true }],
    },
  ];
}

/** What comes before the Deployment. */
export function accessWaves(
  settings: Settings,
  state: GardenletState,
  access: LiveAccess,
  step: AccessStep,
  now: Date,
): Waves {
  const { stored, server, published } = access;
  if (step.action === "bootstrap") return step.fresh ? bootstrapWaves(settings, state, access, now) : [];
  if (step.action === "keep" || !stored) return [];
  const {
    apiVersion,
    kind,
    metadata: { name, namespace },
  } = stored.secret;
  const { crt = "", key = "" } = stored;
  const change =
    step.action === "renew"
      ? { metadata: { name, namespace, annotations: { "gardener.cloud/operation": "renew" } } }
      : {
          metadata: { name, namespace },
          data: encodeData({
            kubeconfig: kubeconfigText({ name: "garden", server, ca: published ?? stored.ca, user: { crt, key } }),
          }),
        };
  return [
    {
      title: "The gardenlet's kubeconfig",
      objects: [inSeed({ apiVersion, kind, ...change }, { ownership: "borrowed" })],
    },
  ];
}

/** For once the gardenlet has its certificate: it leaves what another method or a former run has made. */
export function cleanUpTask(state: GardenletState, found: readonly ClusterRef[]): Task<GardenletState> {
  return {
    title: "Remove what is left of a bootstrap",
    effects: bootstrapPlaces(state).map((place) => ({ ...place, action: "delete", possible: !isListed(found, place) })),
    run: async ({ write, wait, refresh }) => {
      for (const { cluster: name, ref } of wait ? bootstrapPlaces(state) : []) {
        const live = await refresh({ cluster: name, ref });
        if (live) await write(name).delete(live);
      }
    },
  };
}
