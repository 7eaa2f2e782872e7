import { reportOf, stepAt, type Report, type SigningStep, type Steps } from "../../../../credentials/index.ts";
import { Refusal, type Check, type EncryptionStep } from "../../../../operation/index.ts";
import { checkRestoredOwner } from "../backup/owner.ts";
import { whyUnhealthy } from "../etcd/next-action.ts";
import { hasQuorum, isHealthy } from "../etcd/view.ts";
import { API_SERVER_HOST, AUTHORIZER_MARK, type ChainName } from "../names.ts";
import { balancerAddresses, needsBalancer } from "../objects/exposure.ts";
import type { Link } from "../objects/material.ts";
import type { KubernetesSettings } from "../settings/index.ts";
import { publishesMore } from "../tasks/withdraw.ts";
import { decideChain } from "./chains.ts";
import { etcdChecks } from "./checks.ts";
import type { GardenContext } from "./context.ts";
import { decideData, type DataDecision } from "./data.ts";
import { decideEncryption, decideSigning, type PlanContext } from "./keys.ts";
import { decideEtcdVersion, decideKubernetesVersion, type VersionDecision } from "./versions.ts";

/** What must be done before the garden can be read. */
export interface Repair {
  title: string;
  reason: string;
  /** Its address is all that the certificate waits for. */
  onlyServices?: boolean;
}

export interface KubernetesDecision {
  version: VersionDecision;
  issuers: string[];
  signing: Steps<SigningStep>;
  encryption: Steps<EncryptionStep>;
  authorizer: Steps<{ on: boolean }>;
  withdrawal: Steps<{ withdraws: boolean }>;
}

export interface GardenDecision {
  chains: Partial<Record<ChainName, { steps: Steps<Link>; rotationId: string | undefined }>>;
  known: string[];
  etcd: (DataDecision & { version: VersionDecision }) | undefined;
  kubernetes: KubernetesDecision | undefined;
  repair: Repair | undefined;
  /** A store of 0.2.0 gets its mark only from a run that has read the garden, and has so seen that the keys fit. */
  storeUnmarked: boolean;
  /** Everything that takes steps, side by side with Gardener's own. */
  tracks: Steps<object>[];
  report: Report;
  checks: Check[];
}

function repairOf({ settings, live }: GardenContext, data: DataDecision | undefined): Repair | undefined {
  const { kubernetes } = settings;
  if (kubernetes && needsBalancer(kubernetes) && balancerAddresses(live.kubernetes?.service).length === 0) {
    return { title: "Get the load balancer's address", reason: "The load balancer has no address", onlyServices: true };
  }
  if (data?.restore) return { title: `Restore etcd (${data.restore.id})`, reason: "etcd is yet to be restored" };
  const title = kubernetes ? "Start the virtual garden" : "Start etcd";
  if (live.etcd && !hasQuorum(live.etcd.view)) return { title, reason: "etcd has no quorum" };
  return live.kubernetes?.down === undefined ? undefined : { title, reason: live.kubernetes.down };
}

/** A minor version cannot be taken back, so the step begins only where all is well and a snapshot can be taken. */
function checkCrossing(
  { settings, live }: GardenContext,
  { version, crossing }: VersionDecision,
  repair: Repair | undefined,
): void {
  if (crossing !== "begins") return;
  const view = live.etcd?.view;
  const unwell = view?.members.find((one) => one.listed && !isHealthy(view, one));
  const fault = repair?.reason ?? (unwell && whyUnhealthy(unwell));
  if (fault)
    throw new Refusal(`The upgrade to ${version} cannot begin: ${fault}. Run reconcile at the present version first.`);
  const { backup, upgradeWithoutBackup } = settings.etcd?.given ?? { upgradeWithoutBackup: true };
  if (backup ?? upgradeWithoutBackup) return;
  throw new Refusal(
    `The upgrade to ${version} cannot be taken back. Set virtualGarden.etcd.backup, or upgradeWithoutBackup beside it.`,
  );
}

function issuersOf({ stored, restored }: GardenContext, { given }: KubernetesSettings): string[] {
  const former = [stored, restored].flatMap((one) => one?.kubernetes?.issuers ?? []);
  const own = `https://${given.dnsAccessDomain ? `gardener.${given.dnsAccessDomain}` : API_SERVER_HOST}`;
  return [...new Set([given.serviceAccountIssuer ?? own, ...former])];
}

/** Gardenlets get their blanket role back a stage before the kube-apiserver stops asking. */
function authorizerSteps({ settings, live }: GardenContext): KubernetesDecision["authorizer"] {
  const on = settings.imports.rbac.seedAuthorizer.enabled ?? false;
  const asks = live.kubernetes?.apiServer?.metadata.annotations?.[AUTHORIZER_MARK] !== undefined;
  return asks && !on
    ? [
        { title: "", on: true },
        { title: "Stop asking the seed authorizer", on },
      ]
    : [{ title: "", on }];
}

function withdrawalSteps(
  { live }: GardenContext,
  client: Steps<Link>,
  proxy: Steps<Link>,
): KubernetesDecision["withdrawal"] {
  const narrowing = Math.max(...[client, proxy].map((steps) => steps.findIndex(({ phase }) => phase === "narrow")));
  const trusted = {
    "client-ca-file": stepAt(client, 0).serving.trust,
    "requestheader-client-ca-file": stepAt(proxy, 0).serving.trust,
  };
  const idle = { title: "", withdraws: false };
  if (narrowing < 0) return [{ ...idle, withdraws: publishesMore(live.kubernetes?.published, trusted) }];
  return [
    idle,
    ...Array.from({ length: narrowing }, () => idle),
    { title: "Take the former CAs from the aggregated API servers", withdraws: true },
  ];
}

async function decideKubernetes(context: GardenContext, chains: GardenDecision["chains"], planContext: PlanContext) {
  const { settings, live } = context;
  const client = chains.clientCA?.steps;
  const proxy = chains.frontProxyCA?.steps;
  if (!settings.kubernetes || !live.kubernetes || !client || !proxy) return undefined;
  const encryption = decideEncryption(context, settings.kubernetes, planContext);
  const signing = await decideSigning(context, settings.kubernetes, planContext);
  const decision: KubernetesDecision = {
    version: decideKubernetesVersion(context, live.kubernetes),
    issuers: issuersOf(context, settings.kubernetes),
    signing: signing.steps,
    encryption: encryption.steps,
    authorizer: authorizerSteps(context),
    withdrawal: withdrawalSteps(context, client, proxy),
  };
  return { decision, report: reportOf(encryption.report, signing.report) };
}

export async function decideGarden(context: GardenContext): Promise<GardenDecision> {
  const { settings, live, findings, now } = context;
  const etcd = settings.etcd &&
    live.etcd && {
      ...decideData(context, settings.etcd.given, live.etcd),
      version: decideEtcdVersion(context, live.etcd),
    };
  checkRestoredOwner(context, etcd?.restore !== undefined);
  const repair = repairOf(context, etcd);
  const planContext = { repairing: repair !== undefined, restoring: etcd?.restore !== undefined };
  const names: ChainName[] = [
    ...(settings.kubernetes ? (["serverCA", "clientCA", "frontProxyCA"] as const) : []),
    ...(settings.etcd ? (["etcdCA", "etcdPeerCA"] as const) : []),
  ];
  const planned = await Promise.all(names.map((name) => decideChain(name, context, planContext.repairing)));
  findings.throwIfErrors();
  const decided = planned.flatMap((one) => one ?? []);
  const chains = Object.fromEntries(names.map((name, index) => [name, planned[index]]));

  const { decision: kubernetes, report = {} } = (await decideKubernetes(context, chains, planContext)) ?? {};
  for (const part of planContext.restoring ? [] : [etcd, kubernetes])
    if (part) checkCrossing(context, part.version, repair);
  return {
    chains,
    etcd,
    kubernetes,
    repair,
    storeUnmarked: context.choice.adopts && repair !== undefined,
    known: [...new Set(decided.flatMap(({ known }) => known))],
    tracks: [
      ...decided.map(({ steps }) => steps),
      ...(kubernetes ? [kubernetes.signing, kubernetes.encryption, kubernetes.authorizer, kubernetes.withdrawal] : []),
    ],
    report: reportOf(...decided.map((one) => one.report), report),
    checks: settings.etcd && live.etcd ? etcdChecks(settings.etcd, live.etcd, now) : [],
  };
}
