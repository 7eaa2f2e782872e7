import { expect } from "chai";
import { deletionRights } from "../../../scripts/generate/blueprint-rights.js";
import { gardenerDescriptor, gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { survivors } from "../../bed/gardener/installation.ts";
import { hosted, kubeconfigText, recordWrites, reset, runtime, succeed, targetFor } from "../../bed/index.ts";
import { inEffect } from "../../bed/rbac.ts";
import * as ccm from "../cloud-controller-manager/fixtures.ts";
import { otherComponents } from "../components.ts";
import { setScene, input as operatorInput } from "../hosted-cluster-config-operator/scene.ts";

const apiGroup = "rbac.authorization.k8s.io";

/** Stands in for the blueprint's template: gives an account the grants that these imports call for, and its Target. */
async function accountWith(grants, imports) {
  const valueOf = (field) => field.split(".").reduce((parent, name) => parent?.[name], imports);
  const account = { kind: "ServiceAccount", namespace: "default", name: "deletion" };
  await runtime.apply({ apiVersion: "v1", kind: account.kind, metadata: { namespace: "default", name: account.name } });
  for (const [index, { namespace: place, unless, rules }] of grants.entries()) {
    if (unless && String(valueOf(unless[0])) === unless[1]) continue;
    const namespace = place && (place.fields.map(valueOf).find(Boolean) ?? place.otherwise);
    const roleRef = { apiGroup, kind: namespace ? "Role" : "ClusterRole", name: `deletion-${index}` };
    const common = { apiVersion: `${apiGroup}/v1`, metadata: { name: roleRef.name, namespace } };
    await runtime.apply({ ...common, kind: roleRef.kind, rules });
    await inEffect(
      runtime,
      await runtime.apply({ ...common, kind: `${roleRef.kind}Binding`, roleRef, subjects: [account] }),
    );
  }
  const path = `${await runtime.pathOf("ServiceAccount", "default/deletion")}/token`;
  const { token } = (await runtime.request("POST", path, { spec: {} })).status;
  return targetFor(kubeconfigText({ server: runtime.server, ca: runtime.ca.crt, token }));
}

const [manager, proxy, operator, cloud] = otherComponents;
const inHostedCluster = ccm.settingsFor("AWS", { cluster: "hosted", stateNamespace: "state" });
const cases = [
  ...topologies.map((topology, index) => ({
    name: "gardener",
    variant: index === 0 ? "in one cluster" : "with a virtual garden",
    prepare: reset,
    input: () => ({ imports: gardenerImports(topology), descriptor: gardenerDescriptor() }),
  })),
  manager,
  proxy,
  { ...operator, prepare: () => setScene(), input: () => operatorInput() },
  ...["Azure", "VSphere"].map((variant) => ({
    ...cloud,
    variant,
    input: () => ccm.inputFor(variant),
  })),
  { ...cloud, variant: "hosted", input: () => ccm.inputOf(inHostedCluster, { hostedCluster: hosted.target }) },
];

describe("the rights of a blueprint's deletion Job", () => {
  for (const { name, variant = "", prepare, input } of cases) {
    it(`are enough to delete ${name} ${variant}`, async () => {
      await prepare();
      const writes = await recordWrites();
      const { imports, descriptor } = input();
      await succeed("reconcile", { imports, descriptor });
      const runtimeCluster = await accountWith(deletionRights(name), imports);
      // The second time is a Job that is tried again after its work was done.
      for (const result of [/ [1-9]\d* deleted/, / 0 deleted/]) {
        const { stdout } = await succeed("delete", { imports: { ...imports, runtimeCluster }, descriptor });
        expect(stdout).to.match(result);
      }
      const left = await survivors(await writes());
      expect(
        left.filter((object) => /^(deployments|daemonsets|services|(cluster)?roles)\//.test(object)),
      ).to.deep.equal([]);
    });
  }
});
