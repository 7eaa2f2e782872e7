import type { V1Deployment } from "@kubernetes/client-node";
import type { Phase } from "../../../credentials/index.ts";
import { deploymentRef } from "../../../kube/index.ts";
import { desiredCrds, namespaceObject } from "../../../manifests/index.ts";
import { inHosted, inRuntime, type LiveObjects, type Stage, type Task, type Wave } from "../../../operation/index.ts";
import { exportsOf } from "../exports.ts";
import { CONFIGURATION_CRD, RESOLVER_CRD } from "../objects/crds.ts";
import { loadBalancerReadiness, loadBalancerService } from "../objects/services.ts";
import { configurationObject, configurationRef, type ManagedProxyConfiguration } from "../settings/resource.ts";
import type { State } from "../state.ts";
import { addressOf, configurationOwner, render, type StageInput } from "./render.ts";
import { desiredSignerSecret } from "./self-signer.ts";
import { configurationConditions, configurationStatus, type Expiries } from "./status.ts";

const TITLES: Record<Phase, string> = {
  steady: "Deploy the proxy",
  widen: "Trust the new signer",
  switch: "Switch to certificates of the new signer",
  narrow: "Stop trusting the old signer",
};

/** All objects of the proxy, for one step of a signer's rotation. */
export function stageOf(input: StageInput, events: Task<State>): Stage<State> {
  const { settings, proxy, certificates, step, now } = input;
  const { block, inlineSigner } = settings;
  const state = certificates.stateAt(step);
  const resource = configurationRef(block.name);
  const server = deploymentRef(proxy.configuration.namespace, block.name);
  // `exports` must be synchronous, so it uses the expiries of the certificates that the waves last rendered.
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
      name: "signer",
      title: "Signer",
      objects: (live) => desiredSignerSecret(proxy.signerSecret, generated, configurationOwner(input, live).owner),
    },
    {
      name: "certificates",
      title: "Certificates, accounts and Services",
      objects: async (live) => (await rendered(live)).support,
    },
    { name: "server", title: "Proxy server", objects: async (live) => [(await rendered(live)).server], task: events },
    block.agent !== undefined && {
      name: "agent",
      title: "Agent",
      objects: async (live) => (await rendered(live)).agent,
    },
    settings.resource !== undefined && {
      title: "Status",
      objects: (live) => [
        configurationStatus(block.name, live.get<ManagedProxyConfiguration>("runtime", resource)?.status, {
          conditions: conditions(live),
          generation: configurationOwner(input, live).generation,
          now,
        }),
      ],
    },
  ];
  const usersObjects = [
    ...(proxy.signerSecret.isForeign ? [proxy.signerSecret.ref] : []),
    ...(block.fromConfiguration ? [resource] : []),
  ];
  return {
    title: TITLES[step.phase],
    state,
    waves: waves.filter((wave) => wave !== false),
    release: usersObjects.map((ref) => ({ cluster: "runtime", ref })),
    exports: (live) => exportsOf(input, addressOf(proxy, live), conditions(live), expiries),
  };
}

/** The first waves. Later waves need the configuration's UID and the load balancer's address. */
function foundation({ settings, proxy: { configuration }, resolution }: StageInput): (Wave<State> | false)[] {
  const { block } = settings;
  const recordsConfiguration = settings.resource === "record";
  const crds = [
    ...(recordsConfiguration ? [CONFIGURATION_CRD] : []),
    ...(block.serviceResolvers ? [RESOLVER_CRD] : []),
  ];
  const balancer = loadBalancerService(configuration);
  const created = { ownership: "created" } as const;
  const namespaces = [
    inRuntime(namespaceObject(configuration.namespace), created),
    ...(block.agent ? [inHosted(namespaceObject(block.agent.namespace), created)] : []),
  ];
  return [
    { name: "crds", title: "Namespaces and CRDs", objects: [...namespaces, ...desiredCrds("runtime", crds)] },
    recordsConfiguration && {
      name: "configuration",
      title: "Configuration",
      objects: [inRuntime(configurationObject(block.name, configuration))],
      noWait: { action: "wait" },
    },
    resolution.objects.length > 0 && {
      name: "service-resolvers",
      title: "Service resolvers",
      objects: resolution.objects,
    },
    balancer !== undefined && {
      name: "entry-point",
      title: "Entry point",
      // The Service has no owner. Garbage collection would release an address that agents and DNS records point to.
      objects: [inRuntime(balancer, { ready: loadBalancerReadiness })],
      noWait: { action: "wait" },
    },
  ];
}
