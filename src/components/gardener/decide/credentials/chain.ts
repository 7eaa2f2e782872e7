import { chainInUse, recoverChain } from "../../../../credentials/index.ts";
import type { AuthorityRow, ChainTable, LeafRow, Recovered } from "../../../../credentials/index.ts";
import { DAY_MS, fingerprint } from "../../../../pki/index.ts";
import { issueOptions } from "../../../../imports/supplied/issue-options.ts";
import type { Supplied } from "../../../../imports/supplied/index.ts";
import { NAMESPACE, PROGRAM_NAMES, serviceHosts, workloadName } from "../../names.ts";
import { shortFingerprint } from "../../state/record.ts";
import { configurationPath, PROGRAM_FIELDS, requiredHosts } from "../../settings/index.ts";
import type { Chain, Server } from "../../state/index.ts";
import type { DecideContext } from "../context.ts";

const COMMON_NAMES: Record<Server, string> = {
  apiserver: "ca-gardener",
  "admission-controller": "ca-gardener-admission-controller",
};

const SEED_AUTHORIZER_REQUEST =
  "Switch the admission controller to its new CA: first put the export gardenerAdmissionControllerCABundle into the " +
  "seed authorizer's kubeconfig of the garden's kube-apiserver, then set certificateRotation.trustedCA to";

type Givens = Partial<Record<keyof Chain, Supplied & { issuedByUs: boolean }>>;

export function certificateId(crt: string): string {
  return shortFingerprint(fingerprint(crt));
}

/** What the imports supply. An export that was fed back is not the user's own: it means "the current one". */
export function suppliedFor(
  { observed, known }: DecideContext,
  server: Server,
): { given: Givens; fedBack: Partial<Chain> } {
  const { apiServer, controllerManager, admissionController } = observed.certificates;
  const slots = server === "apiserver" ? { ...apiServer, manager: controllerManager.tls } : admissionController;
  const given = [];
  const fedBack = [];
  for (const [slot, one] of Object.entries<Supplied | undefined>({ ...slots })) {
    if (!one) continue;
    const issuedByUs = known.has(certificateId(one.crt));
    if (issuedByUs && !one.secret) fedBack.push([slot, { crt: one.crt, key: one.key, origin: "generated" }]);
    else given.push([slot, { ...one, issuedByUs }]);
  }
  return { given: Object.fromEntries(given), fedBack: Object.fromEntries(fedBack) };
}

export function recovered(deciding: DecideContext, server: Server): Recovered<Chain> {
  const { state, liveKeys } = deciding.observed;
  return recoverChain<Chain>({
    stored: state?.installed?.certificates.servers[server],
    remembers: (crt) => state?.known.includes(certificateId(crt)) === true,
    live: liveKeys.chains[server] ?? {},
    exported: [deciding.restored?.chains[server] ?? {}, suppliedFor(deciding, server).fedBack],
  });
}

function authorityRow({ settings, observed }: DecideContext, server: Server): AuthorityRow {
  const block = settings.imports[PROGRAM_FIELDS[server].block].componentConfiguration.ca;
  return {
    name: `${PROGRAM_NAMES[server]} CA`,
    path: configurationPath(server, "ca"),
    spec: { commonName: COMMON_NAMES[server], ...issueOptions(block, 5 * 365 * DAY_MS) },
    adopts: true,
    replacesGiven: "whenDue",
    managed: block?.managed,
    infrastructure: [...observed.clusterAuthorities, observed.certificates.etcd.ca?.crt ?? ""],
  };
}

function leafRow({ settings }: DecideContext, role: keyof typeof PROGRAM_NAMES): LeafRow {
  const block = settings.imports[PROGRAM_FIELDS[role].block].componentConfiguration.tls;
  return {
    name: `${PROGRAM_NAMES[role]} certificate`,
    spec: {
      commonName: `${workloadName(role)}.${NAMESPACE}.svc.cluster.local`,
      usages: ["serverAuth"],
      dnsNames: serviceHosts(role),
      ...issueOptions(block, 365 * DAY_MS),
    },
    mustCover: requiredHosts(settings, role),
    exportedOnly: role === "controller-manager",
  };
}

/** A server's CA and leaves for the planner, and the chain that its pods serve now. */
export function chainTable(
  deciding: DecideContext,
  server: Server,
  found: Recovered<Chain>,
): { table: ChainTable<"tls" | "manager">; inUse: Chain | undefined } {
  const { settings, observed, now } = deciding;
  const { current, outdated } = found;
  const { given } = suppliedFor(deciding, server);
  const { inUse, ...trust } = observed.deployments[server] ? chainInUse(found, now) : { inUse: undefined, bundles: [] };
  const { rbac, certificateRotation } = settings.imports;
  const consent = { confirmed: certificateRotation.trustedCA, request: SEED_AUTHORIZER_REQUEST };
  const needsConsent = server === "admission-controller" && rbac.seedAuthorizer.enabled;
  const manager = { ...leafRow(deciding, "controller-manager"), given: given.manager, current: current.manager };
  const table: ChainTable<"tls" | "manager"> = {
    authority: { ...authorityRow(deciding, server), given: given.ca, current: current.ca, keyLost: outdated },
    leaves: {
      tls: { ...leafRow(deciding, server), given: given.tls, current: current.tls, inUse: inUse?.tls },
      manager: server === "apiserver" ? manager : undefined,
    },
    trust: { by: "clients", ...trust, consent: needsConsent ? consent : undefined },
  };
  return { table, inUse };
}
