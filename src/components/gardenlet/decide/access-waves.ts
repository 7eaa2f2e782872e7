import { kubeconfigText } from "../../../credentials/index.ts";
import { OPERATION_ANNOTATION } from "../../../gardener-api/index.ts";
import { encodeData, refOf, type KubeObject } from "../../../kube/index.ts";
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

/** The API server reads bootstrap tokens from a cache, so a new token may not work at once. */
const TOKEN_PATIENCE_MS = 10_000;

function tokenCheck(token: string): Task<GardenletState> {
  return {
    title: "Try the bootstrap token",
    run: async ({ read, waitUntil }) => {
      const refused = await waitUntil({ pauseMs: 250, patience: { ms: TOKEN_PATIENCE_MS } }, async () =>
        (await read("garden").acceptsToken(token)) ? undefined : "the garden does not accept the token yet",
      );
      if (refused === undefined) return;
      throw new Error(
        "The garden accepts no bootstrap token. Start its kube-apiserver with --enable-bootstrap-token-auth, or use the bootstrapMethod serviceAccount.",
      );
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
  const newToken = imports.bootstrapMethod === "token" ? bootstrapToken(seed, now) : undefined;
  const objects = newToken ? [newToken.object] : bootstrapAccount(seed);
  const tokenRequest = {
    account: { cluster: "garden", ref: refOf(bootstrapAccount(seed)[0]) },
    secret: undefined,
    fallback: false,
    expirationSeconds: TOKEN_SECONDS,
  };
  const { tokens, task } = fetchTokens<string, GardenletState>("Request a token", {
    kept: newToken ? [[seed, newToken.token]] : [],
    orders: newToken ? [] : [[seed, tokenRequest]],
  });
  const kubeconfig = (): string =>
    kubeconfigText({
      name: "garden",
      server: access.server,
      ca: access.published,
      user: { token: tokens.get(seed) ?? NOT_YET_KNOWN },
    });
  return [
    { title: "Bootstrap access", objects: objects.map(transient), task: newToken ? tokenCheck(newToken.token) : task },
    {
      title: "Bootstrap kubeconfig",
      objects: () => [
        inSeed(secret(metadataOf(secrets.bootstrap), { kubeconfig: kubeconfig() }), { ownership: "kept" }),
      ],
    },
    // Deleted last, so that the gardenlet keeps its old certificate if the run is interrupted before the bootstrap is
    // ready.
    {
      title: "Useless certificate",
      remove: access.stored && [{ cluster: "seed", ref: refOf(access.stored.secret), unmarked: true }],
    },
  ];
}

/** The waves that give the gardenlet access to the garden. They come before the Deployment. */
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
      ? { metadata: { name, namespace, annotations: { [OPERATION_ANNOTATION]: "renew" } } }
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

/**
 * Deletes the bootstrap objects after the gardenlet has its certificate. The gardenlet deletes only those that it has
 * used, not those of another method or an earlier run.
 */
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
