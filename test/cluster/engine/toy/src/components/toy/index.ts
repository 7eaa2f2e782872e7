import type { Imports } from "../../../schemas/toy/types.ts";
import { mapSteps, serverSteps, type Chain, type StoredChain } from "../../credentials/index.ts";
import { formatImage } from "../../imports/index.ts";
import { deploymentRef } from "../../kube/index.ts";
import { deployment, mount, secret } from "../../manifests/index.ts";
import { inRuntime, requireChain, type Component, type Desired } from "../../operation/index.ts";
import { DAY_MS, type Pair } from "../../pki/index.ts";

type Settings = Imports["toy"] & { image: string };
type State = StoredChain<Chain>;

function objects({ namespace, replicas, image }: Settings, { crt, key }: Pair): Desired[] {
  const metadata = { name: "toy", namespace };
  const tls = secret(metadata, { "tls.crt": crt, "tls.key": key });
  const pod = { containers: [{ name: "toy", image, mounts: [mount(tls, "/etc/tls")] }] };
  return [inRuntime(tls), inRuntime(deployment({ metadata, matchLabels: { app: "toy" }, replicas, pod }))];
}

export const toy: Component<Imports, Settings, State | undefined, State> = {
  name: "toy",
  block: "toy",
  home: ({ namespace }) => ({ name: "toy", namespace }),
  waves: ["toy"],

  configure({ imports, descriptor }) {
    const image = descriptor.image("toy");
    return { ...imports.toy, image: image ? formatImage(image) : "" };
  },

  observe: async (_settings, { state }) => state,

  async decide(settings, stored, at) {
    const { current, previous } = stored ?? {};
    const spec = { commonName: "toy", dnsNames: [`toy.${settings.namespace}.svc`], validityMs: 365 * DAY_MS };
    const { ca, leaves, steps, credentials, keyChanges } = await requireChain<"tls">(
      {
        authority: { name: "toy CA", spec: { commonName: "toy-ca", validityMs: 3650 * DAY_MS }, current: current?.ca },
        leaves: { tls: { name: "toy certificate", spec: { ...spec, usages: ["serverAuth"] }, current: current?.tls } },
        trust: { by: "clients", bundles: [previous?.ca.crt, current?.ca.crt] },
      },
      at,
    );
    if (!leaves.tls) throw new Error("no certificate was planned");
    const way = serverSteps("toy", steps, { next: { ca, tls: leaves.tls }, inUse: current, stored });
    const stages = mapSteps(way, ({ title, state, serving }) => ({
      title,
      state,
      waves: [{ name: "toy", title: "Toy", objects: objects(settings, serving) }],
      exports: () => ({ caBundle: serving.trust }),
    }));
    return { stages, credentials, keyChanges };
  },

  deletion: { traces: ({ namespace }) => [{ cluster: "runtime", ref: deploymentRef(namespace, "toy") }] },
};
