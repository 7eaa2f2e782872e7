// A chain is a CA with the certificates that it signs. etcd has two chains, and the kube-apiserver has three.
import { isIP } from "node:net";
import type { V1Secret } from "@kubernetes/client-node";
import type { Imports } from "../../../../schemas/gardener/types.ts";
import {
  adoptedAuthority,
  adoptedPair,
  certificateId,
  chainInUse,
  ownCertificateIds,
  planChain,
  planChainRotation,
  recoverChain,
  reportOf,
  serverSteps,
  stepAt,
  storedPair,
  type Chain,
  type LeafRow,
  type Report,
  type ServerStep,
  type Steps,
  type StoredChain,
  type StoredPair,
} from "../../../credentials/index.ts";
import { secretText, type Live, type ObjectMeta } from "../../../kube/index.ts";
import { secret, type Secret } from "../../../manifests/index.ts";
import { addFindings } from "../../../operation/index.ts";
import { DAY_MS, type LeafSpec } from "../../../pki/index.ts";
import type { ModuleContext, RunMode } from "./context.ts";

const CA_LIFE_MS = 3650 * DAY_MS;
const LEAF_LIFE_MS = 365 * DAY_MS;

/** A Secret whose program signs certificates holds the CA as `<stem>.crt` and `<stem>.key`. */
export const SIGNER_STEM = "signer";

/** A stored format, and part of the exports. */
export interface GardenChain extends Chain {
  /** For etcd's CA, the pair of etcd's clients. For the kube-apiserver's client CA, the administrator's pair. */
  client?: StoredPair;
}

export type StoredChains<Name extends string> = Partial<
  Record<Name, StoredChain<GardenChain> & { rotationId?: string }>
>;

/** The part of the stored state that holds a module's chains. */
export interface ChainSlice<Name extends string> {
  chains: StoredChains<Name>;
  /** Short fingerprints of all certificates that Groundwork has made. The first one identifies the installation. */
  known: string[];
}

/** A chain during one stage of a run. */
export type ChainStep = ServerStep<GardenChain>;

/** The names that reports use for a CA, for its leaves, and for the `party` that uses the leaves. */
export interface ChainTitles {
  party: string;
  ca: string;
  tls: string;
  client?: string;
}

type Leaf = Omit<LeafSpec, "validityMs">;

export interface ChainSpec {
  titles: ChainTitles;
  tls: Leaf;
  client?: Leaf;
  /** What the live Secrets hold. */
  live: Partial<GardenChain>;
  /** Set if clients outside the cluster must follow a rotation. The rotation then waits for the user's confirmation. */
  consent?: { request: string; holdsLeaves?: boolean };
}

interface ChainDecision {
  steps: Steps<ChainStep>;
  rotationId: string | undefined;
  known: string[];
  report: Report;
}

export interface ChainDecisions<Name extends string> {
  byName: Record<Name, ChainDecision>;
  known: string[];
  /** The steps of each chain's rotation. */
  tracks: Steps<object>[];
  report: Report;
}

/** The import `virtualGarden.rotation`. */
export type RotationRequests = NonNullable<Imports["virtualGarden"]["rotation"]>;

type ChainContext<Name extends string> = ModuleContext<
  { rotation: Partial<Record<Name, { id?: string; confirmed?: string }>> },
  unknown,
  ChainSlice<Name>
>;

export function clientLeaf(commonName: string): Leaf {
  return { commonName, usages: ["clientAuth"] };
}

/** `names` may hold host names and IP addresses. */
export function serverLeaf(commonName: string, names: string[], ...furtherUsages: "clientAuth"[]): Leaf {
  return {
    commonName,
    usages: ["serverAuth", ...furtherUsages],
    dnsNames: names.filter((name) => !isIP(name)),
    ipAddresses: names.filter((name) => isIP(name)),
  };
}

/** The chain in the live Secrets. `trust` is the Secret with `ca.crt`, which may be the same Secret. */
export function liveChain(secret: Live<V1Secret> | undefined, trust: Live<V1Secret> | undefined): Partial<GardenChain> {
  return {
    ca: adoptedAuthority({ crt: secretText(trust, "ca.crt"), key: storedPair(secret, SIGNER_STEM).key }),
    tls: adoptedPair(storedPair(secret)),
  };
}

/** The Secret with a chain's main leaf, and with the CAs that its user trusts. */
export function chainSecret(
  metadata: ObjectMeta,
  { serving }: ChainStep,
  further: Record<string, string | undefined> = {},
): Secret {
  return secret(metadata, { "ca.crt": serving.trust, "tls.crt": serving.crt, "tls.key": serving.key, ...further });
}

/** Undefined after an error in the findings. */
async function decideChain<Name extends string>(
  name: Name,
  { titles, live, consent, ...leaves }: ChainSpec,
  { settings, stored: state, restored, now, findings }: ChainContext<Name>,
  { repairing }: RunMode,
): Promise<ChainDecision | undefined> {
  const stored = state?.chains[name] ?? restored?.chains[name];
  const exported = restored?.chains[name];
  const known = [...(state?.known ?? []), ...(restored?.known ?? [])];
  const found = recoverChain<GardenChain>({
    stored,
    remembers: (crt) => known.includes(certificateId(crt)),
    live,
    exported: [exported?.current ?? {}, exported?.previous ?? {}],
  });
  const asked: { id?: string; confirmed?: string } = settings.rotation[name] ?? {};
  const id = repairing && stored ? stored.rotationId : asked.id;
  const rotation = planChainRotation({ id }, { stored, record: undefined, running: false, chains: [found] });

  const { inUse, ...trust } = chainInUse(found, now);

  const leafRow = (slot: "tls" | "client"): LeafRow | undefined =>
    leaves[slot] && {
      name: titles[slot] ?? "",
      spec: { ...leaves[slot], validityMs: LEAF_LIFE_MS },
      current: found.current[slot],
      inUse: inUse?.[slot],
    };
  const { chain, report } = await planChain(
    {
      authority: {
        name: titles.ca,
        spec: { commonName: `virtual-garden:${name}`, validityMs: CA_LIFE_MS },
        current: found.current.ca,
        adopts: found.outdated || !stored,
        keyLost: found.outdated,
      },
      leaves: { tls: leafRow("tls"), client: leafRow("client") },
      trust: { by: "clients", ...trust, consent: consent && { ...consent, confirmed: asked.confirmed } },
    },
    { now, rotation },
  );
  addFindings(findings, report.findings);
  if (!chain?.leaves.tls) return undefined;

  const next = { ca: chain.ca, ...chain.leaves, tls: chain.leaves.tls };
  const steps = serverSteps<GardenChain>(titles.party, chain.steps, { next, inUse, stored: found.stored });
  return {
    steps,
    rotationId: rotation.id,
    known: [...known, ...ownCertificateIds(steps[0].state, [])],
    report: reportOf(report, { pending: rotation.pending }),
  };
}

export async function decideChains<Name extends string>(
  specs: Record<Name, ChainSpec>,
  context: ChainContext<Name>,
  mode: RunMode,
): Promise<ChainDecisions<Name>> {
  const names = Object.keys(specs) as Name[];
  const planned = await Promise.all(names.map((name) => decideChain(name, specs[name], context, mode)));
  context.findings.throwIfErrors();
  const decided = planned.flatMap((chain) => chain ?? []);
  return {
    byName: Object.fromEntries(names.map((name, index) => [name, planned[index]])) as Record<Name, ChainDecision>,
    known: decided.flatMap(({ known }) => known),
    tracks: decided.map(({ steps }) => steps),
    report: reportOf(...decided.map(({ report }) => report)),
  };
}

/** Each chain during the stage with this index. */
export function chainStepsAt<Name extends string>(
  { byName }: ChainDecisions<Name>,
  index: number,
): Record<Name, ChainStep> {
  const entries = Object.entries<ChainDecision>(byName).map(([name, { steps }]) => [name, stepAt(steps, index)]);
  return Object.fromEntries(entries) as Record<Name, ChainStep>;
}

/** What the stage with this index stores of the chains. */
export function storedChainsAt<Name extends string>(
  { byName }: ChainDecisions<Name>,
  index: number,
): StoredChains<Name> {
  const entries = Object.entries<ChainDecision>(byName).map(([name, { steps, rotationId }]) => [
    name,
    { ...stepAt(steps, index).state, rotationId },
  ]);
  return Object.fromEntries(entries) as StoredChains<Name>;
}
