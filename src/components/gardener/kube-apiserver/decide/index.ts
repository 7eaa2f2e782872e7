import { reportOf, type Report, type SigningStep, type Steps } from "../../../../credentials/index.ts";
import type { EncryptionStep, Loss } from "../../../../operation/index.ts";
import { chainStepsAt, decideChains, type ChainDecisions } from "../../common/chains.ts";
import type { RunMode } from "../../common/context.ts";
import type { VersionDecision } from "../../common/versions.ts";
import { API_SERVER_HOST, AUTHORIZER_MARK, type KubeChainName } from "../names.ts";
import { balancerAddresses, balancerLosses, needsBalancer } from "../objects/exposure.ts";
import { dnsRequest } from "../objects/outside-names.ts";
import type { LiveKubeApiServer } from "../observe/index.ts";
import type { KubeApiServerSettings } from "../settings/model.ts";
import { publishesMore, trustToPublish } from "../tasks/withdraw.ts";
import { kubeChainSpecs } from "./certificates.ts";
import type { KubeApiServerContext } from "./context.ts";
import { decideEncryptionKey, decideSigningKey } from "./keys.ts";
import { decideKubernetesVersion } from "./version.ts";

export interface KubeApiServerDecision {
  context: KubeApiServerContext;
  version: VersionDecision;
  issuers: string[];
  certificates: ChainDecisions<KubeChainName>;
  signing: Steps<SigningStep>;
  encryption: Steps<EncryptionStep>;
  authorizer: Steps<{ on: boolean }>;
  /** When the former CAs are taken from the aggregated API servers. */
  withdrawal: Steps<{ withdraws: boolean }>;
  /** The four lists of steps above. */
  tracks: Steps<object>[];
  /** On the two keys. The certificates have their own report. */
  report: Report;
  /** See `Plan.toldOnce`. */
  toldOnce: readonly string[] | undefined;
  /** Whether the run waits for the address of a load balancer. */
  awaitsAddress: boolean;
  losses: Loss[];
}

/**
 * The serving certificate names the load balancer's address, so nothing but the Service is applied before it has one.
 * A broken garden that has a name does not wait for that: it is repaired first.
 */
export function awaitsLoadBalancer(
  settings: KubeApiServerSettings,
  live: LiveKubeApiServer,
  needsRepair: boolean,
): boolean {
  if (settings.given.service.type !== "LoadBalancer" || balancerAddresses(live.service).length > 0) return false;
  return needsBalancer(settings) || !needsRepair || live.apiServer === undefined;
}

function issuersOf({ settings: { given }, stored, restored }: KubeApiServerContext): string[] {
  const former = [stored, restored].flatMap((slice) => slice?.kubernetes?.issuers ?? []);
  const own = `https://${given.dnsAccessDomain ? `gardener.${given.dnsAccessDomain}` : API_SERVER_HOST}`;
  return [...new Set([given.serviceAccountIssuer ?? own, ...former])];
}

/**
 * When the seed authorizer is turned off, gardenlets get their blanket role back one stage before the kube-apiserver
 * stops calling it.
 */
function authorizerSteps({ live }: KubeApiServerContext, on: boolean): KubeApiServerDecision["authorizer"] {
  const isCalledNow = live.apiServer?.metadata.annotations?.[AUTHORIZER_MARK] !== undefined;
  if (on || !isCalledNow) return [{ title: "", on }];
  return [
    { title: "", on: true },
    { title: "Stop asking the seed authorizer", on },
  ];
}

/** The former CAs are withdrawn one stage after the kube-apiservers have stopped trusting them. */
function withdrawalSteps(
  { live }: KubeApiServerContext,
  certificates: ChainDecisions<KubeChainName>,
): KubeApiServerDecision["withdrawal"] {
  const { clientCA, frontProxyCA } = certificates.byName;
  const narrowing = Math.max(
    ...[clientCA, frontProxyCA].map(({ steps }) => steps.findIndex(({ phase }) => phase === "narrow")),
  );
  const idle = { title: "", withdraws: false };
  if (narrowing < 0) {
    return [{ ...idle, withdraws: publishesMore(live.published, trustToPublish(chainStepsAt(certificates, 0))) }];
  }
  return [
    idle,
    ...Array.from({ length: narrowing }, () => idle),
    { title: "Take the former CAs from the aggregated API servers", withdraws: true },
  ];
}

/** It is also a warning, which shows at once: the extensions of a Seed in the same run may wait for the record. */
function dnsReport({ settings, live, findings }: KubeApiServerContext): Partial<Report> {
  const request = dnsRequest(settings, live.service, live.address?.data);
  if (request === undefined) return {};
  findings.warn([], request);
  return { pending: [request] };
}

export async function decideKubeApiServer(
  context: KubeApiServerContext,
  mode: RunMode,
  { seedAuthorizer, awaitsAddress }: { seedAuthorizer: boolean; awaitsAddress: boolean },
): Promise<KubeApiServerDecision> {
  const certificates = await decideChains(kubeChainSpecs(context), context, mode);
  const encryption = decideEncryptionKey(context, mode);
  const signing = await decideSigningKey(context, mode);
  const authorizer = authorizerSteps(context, seedAuthorizer);
  const withdrawal = withdrawalSteps(context, certificates);
  const dns = mode.repairing ? {} : dnsReport(context);
  return {
    context,
    awaitsAddress,
    version: decideKubernetesVersion(context),
    issuers: issuersOf(context),
    certificates,
    signing: signing.steps,
    encryption: encryption.steps,
    authorizer,
    withdrawal,
    tracks: [signing.steps, encryption.steps, authorizer, withdrawal],
    report: reportOf(encryption.report, signing.report, dns),
    toldOnce: dns.pending,
    losses: balancerLosses(context.settings, context.live.service),
  };
}
