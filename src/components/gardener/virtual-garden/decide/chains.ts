import {
  adoptedAuthority,
  adoptedPair,
  certificateId,
  chainInUse,
  ownCertificateIds,
  planChain,
  planChainRotation,
} from "../../../../credentials/index.ts";
import { recoverChain, reportOf, serverSteps, storedPair } from "../../../../credentials/index.ts";
import type { LeafRow, Report, Steps } from "../../../../credentials/index.ts";
import { isIP } from "node:net";
import { secretText } from "../../../../kube/index.ts";
import { addFindings } from "../../../../operation/index.ts";
import { DAY_MS, type LeafSpec } from "../../../../pki/index.ts";
import { formsOf } from "../../names.ts";
import {
  ADMINISTRATOR,
  API_SERVER,
  CHAIN_SECRETS,
  ETCD_CLIENT_SERVICE,
  ETCD_PEER_SERVICE,
  FRONT_PROXY_USER,
} from "../names.ts";
import { CHAIN_TITLES, SERVER_TRUST, SIGNER_STEM, type ChainName } from "../names.ts";
import { servedNames } from "../objects/exposure.ts";
import type { Link } from "../objects/material.ts";
import type { GardenChain } from "../state.ts";
import type { GardenContext } from "./context.ts";

const CA_LIFE_MS = 3650 * DAY_MS;
const LEAF_LIFE_MS = 365 * DAY_MS;

type Leaf = Omit<LeafSpec, "validityMs">;

interface Row {
  tls: Leaf;
  client?: Leaf;
  /** Set where parties outside must follow a rotation. */
  consent?: { request: string; holdsLeaves?: boolean };
}

export interface ChainDecision {
  steps: Steps<Link>;
  rotationId: string | undefined;
  known: string[];
  report: Report;
}

function rowOf(name: ChainName, { settings, live }: GardenContext): Row {
  const { clusterDomain, kubernetes } = settings;
  const client = (commonName: string): Leaf => ({ commonName, usages: ["clientAuth"] });
  const server = (commonName: string, names: string[], ...also: "clientAuth"[]): Leaf => ({
    commonName,
    usages: ["serverAuth", ...also],
    dnsNames: names.filter((one) => !isIP(one)),
    ipAddresses: names.filter((one) => isIP(one)),
  });
  const members = formsOf(`*.${ETCD_PEER_SERVICE}`, clusterDomain);
  const confirm = `then set virtualGarden.rotation.${name}.confirmed to`;
  const rows: Record<ChainName, Row> = {
    serverCA: {
      tls: server(API_SERVER, kubernetes ? servedNames(kubernetes, live.kubernetes?.service, clusterDomain) : []),
      consent: {
        request: `Switch the virtual garden to its new CA: first give all your clients the export virtualGardenApiserverCaPem, ${confirm}`,
      },
    },
    clientCA: {
      tls: client("system:kube-controller-manager"),
      client: client(ADMINISTRATOR),
      consent: {
        holdsLeaves: true,
        request: `Drop the virtual garden's former client CA: first replace every copy of the export kubeconfigYaml, ${confirm}`,
      },
    },
    frontProxyCA: { tls: client(FRONT_PROXY_USER) },
    // etcd's JSON gateway signs in to its own server with this one.
    etcdCA: {
      tls: server(
        "etcd-server",
        [...formsOf(ETCD_CLIENT_SERVICE, clusterDomain), ...members, "localhost", "127.0.0.1"],
        "clientAuth",
      ),
      client: client("etcd-client"),
    },
    etcdPeerCA: { tls: server("etcd-peer", [...formsOf(ETCD_PEER_SERVICE, clusterDomain), ...members], "clientAuth") },
  };
  return rows[name];
}

function liveChain(name: ChainName, { live: { secrets } }: GardenContext): Partial<GardenChain> {
  const secret = secrets[CHAIN_SECRETS[name]];
  const crt = secretText(name === "serverCA" ? secrets[SERVER_TRUST] : secret, "ca.crt");
  return {
    ca: adoptedAuthority({ crt, key: storedPair(secret, SIGNER_STEM).key }),
    tls: adoptedPair(storedPair(secret)),
  };
}

/** `repairing`: a requested rotation waits until the garden is up. Undefined after an error in the findings. */
export async function decideChain(
  name: ChainName,
  context: GardenContext,
  repairing: boolean,
): Promise<ChainDecision | undefined> {
  const { settings, stored: state, restored, now, findings } = context;
  const stored = state?.chains[name] ?? restored?.chains[name];
  const exported = restored?.chains[name];
  const known = [...(state?.known ?? []), ...(restored?.known ?? [])];
  const found = recoverChain<GardenChain>({
    stored,
    remembers: (crt) => known.includes(certificateId(crt)),
    live: liveChain(name, context),
    exported: [exported?.current ?? {}, exported?.previous ?? {}],
  });
  const asked: { id?: string; confirmed?: string } = settings.imports.virtualGarden.rotation?.[name] ?? {};
  const id = repairing && stored ? stored.rotationId : asked.id;
  const rotation = planChainRotation({ id }, { stored, record: undefined, running: false, chains: [found] });

  const { consent, ...leaves } = rowOf(name, context);
  const { inUse, ...trust } = chainInUse(found, now);
  const titles = CHAIN_TITLES[name];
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
