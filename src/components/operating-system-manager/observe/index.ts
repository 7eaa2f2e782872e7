import type { V1Deployment, V1Secret } from "@kubernetes/client-node";
import { authorityFindings, expiriesOf, kubeconfigContents, storedPair } from "../../../credentials/index.ts";
import { InputError, pairOf, parseImage, readReferenced, type Supplied } from "../../../imports/index.ts";
import { allNamed, deploymentRef, mainContainer, secretRef, secretText } from "../../../kube/index.ts";
import { addFindings, hostedCluster, readClientCAs } from "../../../operation/index.ts";
import type { Credential, ObserveContext } from "../../../operation/index.ts";
import { attempt, bundleOf, PkiError, type Pair } from "../../../pki/index.ts";
import { BLOCK, CERTIFICATE_NAMES, MACHINE_DEPLOYMENT, Name, SECRETS, type LeafId } from "../names.ts";
import { HOOK_REFS, registrationOf, type Hooks, type Registration } from "../objects/hooks.ts";
import type { Settings } from "../settings/model.ts";
import type { State } from "../state.ts";
import { observeCABundle, observeCredentials, type PodInput } from "./inputs.ts";

export interface Observed {
  state: State | undefined;
  ca: Supplied & Pair;
  /** The CAs with which the pods verify the hosted API server. */
  serverCA: string;
  /** The CAs that the hosted API server says it accepts client certificates from. */
  clientCAs: string | undefined;
  liveVersion: string | undefined;
  leaves: Record<LeafId, Partial<Pair>>;
  /** The webhook configurations that are registered. */
  hooks: (Registration & { kind: string })[];
  caBundle: PodInput;
  credentials: PodInput | undefined;
}

export async function observe(settings: Settings, context: ObserveContext<State>): Promise<Observed> {
  const { runtime, findings, state } = context;
  const hosted = hostedCluster(context);

  const { ca, hooks, hasMachines, deployed, ...found } = await allNamed({
    ca: observeCA(settings, context),
    leaves: observeLeaves(settings, context),
    hooks: Promise.all(HOOK_REFS.map((ref) => hosted.get<Hooks>(ref))),
    caBundle: observeCABundle(settings, context),
    credentials: observeCredentials(settings, context),
    clientCAs: readClientCAs(hosted),
    hasMachines: hosted.serves(MACHINE_DEPLOYMENT.apiVersion, MACHINE_DEPLOYMENT.kind),
    deployed: runtime.get<V1Deployment>(deploymentRef(settings.namespace, Name)),
  });
  if (!hasMachines) {
    const missing = `the ${hosted.label} lacks the CRD machinedeployments.cluster.k8s.io`;
    findings.warn([], `${missing}; the controller cannot work until the machine-controller is installed`);
  }
  if (!ca) throw new InputError(findings.errors);

  // The API server's certificate may move to a new CA before or after the imports do. So the pods also trust the
  // Target's CA, which is the current one.
  const serverCA = attempt(() => bundleOf(ca.crt, hosted.certificateAuthority));
  return {
    ...found,
    state,
    ca,
    serverCA: serverCA instanceof PkiError ? ca.crt : serverCA,
    liveVersion: parseImage(mainContainer(deployed)?.image ?? "")?.tag,
    hooks: hooks.flatMap((live) => {
      const registration = live && registrationOf(live);
      return registration ? [{ ...registration, kind: live.kind }] : [];
    }),
  };
}

async function observeLeaves({ namespace }: Settings, { runtime }: ObserveContext<State>): Promise<Observed["leaves"]> {
  const stored = (id: LeafId) => runtime.get<V1Secret>(secretRef(namespace, SECRETS[id]));
  const client = async (id: LeafId) => kubeconfigContents(secretText(await stored(id), "kubeconfig"));
  return allNamed({
    webhookServing: stored("webhookServing").then((secret) => storedPair(secret)),
    controllerClient: client("controllerClient"),
    webhookClient: client("webhookClient"),
  });
}

async function readCA(
  { inlineCA, clusterCA, namespace }: Settings,
  { runtime, findings }: ObserveContext<State>,
): Promise<Supplied | undefined> {
  const field = { path: [BLOCK, "clusterCA"], findings, cluster: runtime, namespace };
  return inlineCA ?? readReferenced({ secretRef: clusterCA.secretRef ?? { name: "ca" } }, "signer", field);
}

export async function readCredentials(settings: Settings, context: ObserveContext<State>): Promise<Credential[]> {
  const [ca, leaves] = await Promise.all([readCA(settings, context), observeLeaves(settings, context)]);
  return expiriesOf([
    { name: CERTIFICATE_NAMES.ca, kind: "ca", crt: ca?.crt, source: ca?.source },
    ...Object.entries(leaves).map(([id, { crt }]) => ({
      name: CERTIFICATE_NAMES[id as LeafId],
      kind: "certificate" as const,
      crt,
    })),
  ]);
}

async function observeCA(settings: Settings, context: ObserveContext<State>): Promise<Observed["ca"] | undefined> {
  const { findings, now } = context;
  const ca = await readCA(settings, context);
  const pair = pairOf(ca);
  if (!ca || !pair) return undefined;
  // The CA's errors are reported together with those of the other inputs. The certificate planner warns if it expires
  // soon.
  const faults = authorityFindings(ca, { now }).filter(({ severity }) => severity === "error");
  return addFindings(findings, faults) ? { ...ca, ...pair } : undefined;
}
