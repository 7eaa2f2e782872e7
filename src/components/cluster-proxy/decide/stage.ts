import type { V1Deployment } from "@kubernetes/client-node";
import type { Phase } from "../../../credentials/index.ts";
import { deploymentRef } from "../../../kube/index.ts";
import { desiredCrds, namespaceObject } from "../../../manifests/index.ts";
import { inHosted, inRuntime, type LiveObjects, type Stage, type Task, type Wave } from "../../../operation/index.ts";
import { desiredSignerSecret } from "./self-signer.ts";
import { exportsOf } from "../exports.ts";
import { configurationConditions, configurationStatus, type Expiries } from "./status.ts";
import { configurationObject, configurationRef, type ManagedProxyConfiguration } from "../settings/resource.ts";
import { CONFIGURATION_CRD, RESOLVER_CRD } from "../objects/crds.ts";
import { loadBalancerReadiness, loadBalancerService } from "../objects/services.ts";
import { addressOf, holderOf, render, type StageInput } from "../objects/index.ts";
import type { State } from "../state.ts";

const TITLES: Record<Phase, string> = {
  steady: "Deploy the proxy",
  widen: "Trust the new signer",
  switch: "Switch to certificates of the new signer",
  narrow: "Stop trusting the old signer",
};

/** The whole proxy, at one step of trust. */
export function stageOf(input: StageInput, events: Task<State>): Stage<State> {
  const { settings, proxy, certificates, step, now } = input;
  const { block, inlineSigner } = settings;
  const state = certificates.stateAt(step);
  const resource = configurationRef(block.name);
  const server = deploymentRef(proxy.configuration.namespace, block.name);
  // Exports are made without waiting, from the certificates that the waves last rendered.
  let expiries: Expiries = {};
  const rendered = async (live: LiveObjects) => {
    const rendering = await render(input, live);
    expiries = rendering.expiries;
    return rendering;
  };
  const conditions = (live: LiveObjects) =>
    configurationConditions(live.get<V1Deployment>("runtime", server)?.status?.replicas ?? 0, expiries);
  const generated = inlineSigner ? undefined : state.generated;

  const waves: (Wave<State> | false)[] = [
    ...foundation(input),
    {
      title: "Signer",
      objects: (live) => desiredSignerSecret(proxy.signerSecret, generated, holderOf(input, live).owner),
    },
    { title: "Certificates, accounts and Services", objects: async (live) => (await rendered(live)).support },
    { title: "Proxy server", objects: async (live) => [(await rendered(live)).server], task: events },
    block.agent !== undefined && { title: "Agent", objects: async (live) => (await rendered(live)).agent },
    settings.resource !== undefined && {
      title: "Status",
      objects: (live) => [
        configurationStatus(block.name, live.get<ManagedProxyConfiguration>("runtime", resource)?.status, {
          conditions: conditions(live),
          generation: holderOf(input, live).generation,
          now,
        }),
      ],
    },
  ];
  const theirs = [
    ...(proxy.signerSecret.theirs ? [proxy.signerSecret.ref] : []),
    ...(block.fromConfiguration ? [resource] : []),
  ];
  return {
    title: TITLES[step.phase],
    state,
    waves: waves.filter((wave) => wave !== false),
    release: theirs.map((ref) => ({ cluster: "runtime", ref })),
    exports: (live) => exportsOf(input, addressOf(proxy, live), conditions(live), expiries),
  };
}

/** Later waves need the configuration's UID and the load balancer's address. */
function foundation({ settings, proxy: { configuration }, resolution }: StageInput): (Wave<State> | false)[] {
  const { block } = settings;
  const records = settings.resource === "record";
  const crds = [...(records ? [CONFIGURATION_CRD] : []), ...(block.serviceResolvers ? [RESOLVER_CRD] : [])];
  const balancer = loadBalancerService(configuration);
  const created = { ownership: "created" } as const;
  const namespaces = [
    inRuntime(namespaceObject(configuration.namespace), created),
    ...(block.agent ? [inHosted(namespaceObject(block.agent.namespace), created)] : []),
  ];
  return [
    { title: "Namespaces and CRDs", objects: [...namespaces, ...desiredCrds("runtime", crds)] },
    records && {
      title: "Configuration",
      objects: [inRuntime(configurationObject(block.name, configuration))],
      noWait: { action: "wait" },
    },
    resolution.objects.length > 0 && { title: "Service resolvers", objects: resolution.objects },
    balancer !== undefined && {
      title: "Entry point",
      // It has no owner: garbage collection would give up an address that agents and DNS records point to.
      objects: [inRuntime(balancer, { ready: loadBalancerReadiness })],
      noWait: { action: "wait" },
    },
  ];
}
