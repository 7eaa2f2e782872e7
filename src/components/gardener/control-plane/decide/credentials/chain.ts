import {
  certificateId,
  chainInUse,
  recoverChain,
  separateFedBack,
  type AuthorityRow,
  type ChainTable,
  type LeafRow,
  type Recovered,
} from "../../../../../credentials/index.ts";
import { issueOptions, type Supplied } from "../../../../../imports/index.ts";
import { DAY_MS, isSignedBy } from "../../../../../pki/index.ts";
import { NAMESPACE } from "../../../common/names.ts";
import { configurationPath } from "../../model.ts";
import { serviceHosts, workloadName } from "../../names.ts";
import { PROGRAMS } from "../../programs/index.ts";
import { LEAF_VALIDITY_MS, requiredHosts } from "../../settings/certificates.ts";
import type { Chain, Server } from "../../state.ts";
import type { DecideContext } from "../context.ts";

/** The programs that have a certificate, each with its block in the imports. */
const CERTIFICATE_BLOCKS = {
  apiserver: "gardenerAPIServer",
  "admission-controller": "gardenerAdmissionController",
  "controller-manager": "gardenerControllerManager",
} as const;

const COMMON_NAMES: Record<Server, string> = {
  apiserver: "ca-gardener",
  "admission-controller": "ca-gardener-admission-controller",
};

const SEED_AUTHORIZER_REQUEST =
  "Switch the admission controller to its new CA: first put the export gardenerAdmissionControllerCABundle into the " +
  "seed authorizer's kubeconfig of the garden's kube-apiserver, then set certificateRotation.trustedCA to";

/** What the imports supply, apart from the exports that were fed back. */
export function suppliedFor(
  { observed, known }: DecideContext,
  server: Server,
): { given: Partial<Record<keyof Chain, Supplied>>; fedBack: Partial<Chain> } {
  const { apiServer, controllerManager, admissionController } = observed.certificates;
  const slots = server === "apiserver" ? { ...apiServer, manager: controllerManager.tls } : admissionController;
  const { given, fedBack } = separateFedBack<keyof Chain, Supplied>(slots, known);
  // A supplied leaf always has its key.
  return { given, fedBack: fedBack as Partial<Chain> };
}

export function recovered(context: DecideContext, server: Server): Recovered<Chain> {
  const { state, liveKeys } = context.observed;
  return recoverChain<Chain>({
    stored: state?.installed?.certificates.servers[server],
    remembers: (crt) => state?.known.includes(certificateId(crt)) === true,
    live: liveKeys.chains[server] ?? {},
    exported: [context.restored?.chains[server] ?? {}, suppliedFor(context, server).fedBack],
  });
}

function authorityRow({ settings, observed }: DecideContext, server: Server, given?: Supplied): AuthorityRow {
  const { ca, client } = observed.certificates.etcd;
  // etcd's client certificates may be from another CA than its server certificate.
  const etcdClientCA = given && client && isSignedBy(client.crt, given.crt) ? given.crt : "";
  const block = settings.imports[CERTIFICATE_BLOCKS[server]].componentConfiguration.ca;
  return {
    name: `${PROGRAMS[server].title} CA`,
    path: configurationPath(PROGRAMS[server].block, "ca"),
    spec: { commonName: COMMON_NAMES[server], ...issueOptions(block, 5 * 365 * DAY_MS) },
    given,
    adopts: true,
    replacesGiven: "whenDue",
    managed: block?.managed,
    infrastructure: [...observed.clusterAuthorities, ca?.crt ?? "", etcdClientCA],
  };
}

function leafRow({ settings }: DecideContext, role: keyof typeof CERTIFICATE_BLOCKS): LeafRow {
  const block = settings.imports[CERTIFICATE_BLOCKS[role]].componentConfiguration.tls;
  return {
    name: `${PROGRAMS[role].title} certificate`,
    spec: {
      commonName: `${workloadName(role)}.${NAMESPACE}.svc.${settings.clusterDomain}`,
      usages: ["serverAuth"],
      dnsNames: serviceHosts(role, settings.clusterDomain),
      ...issueOptions(block, LEAF_VALIDITY_MS),
    },
    mustCover: requiredHosts(settings, role),
    exportedOnly: role === "controller-manager",
  };
}

/** A server's CA and leaves for the planner, and the chain that its pods serve now. */
export function chainTable(
  context: DecideContext,
  server: Server,
  found: Recovered<Chain>,
): { table: ChainTable<"tls" | "manager">; inUse: Chain | undefined } {
  const { settings, observed, now } = context;
  const { current, outdated } = found;
  const { given } = suppliedFor(context, server);
  const { inUse, ...trust } = observed.deployments[server] ? chainInUse(found, now) : { inUse: undefined, bundles: [] };
  const { rbac, certificateRotation, virtualGarden } = settings.imports;
  const consent = { confirmed: certificateRotation.trustedCA, request: SEED_AUTHORIZER_REQUEST };
  // A kube-apiserver that Groundwork deploys gets both CAs in the step `widen`, like every other client.
  const needsConsent = server === "admission-controller" && rbac.seedAuthorizer.enabled && !virtualGarden.kubeAPIServer;
  const manager = { ...leafRow(context, "controller-manager"), given: given.manager, current: current.manager };
  const table: ChainTable<"tls" | "manager"> = {
    authority: { ...authorityRow(context, server, given.ca), current: current.ca, keyLost: outdated },
    leaves: {
      tls: { ...leafRow(context, server), given: given.tls, current: current.tls, inUse: inUse?.tls },
      manager: server === "apiserver" ? manager : undefined,
    },
    trust: { by: "clients", ...trust, consent: needsConsent ? consent : undefined },
  };
  return { table, inUse };
}
