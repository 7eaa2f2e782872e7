// The moments of a garden's contents, a gardenlet and a whole landscape that are frozen.
import { topologies } from "../../bed/gardener/index.ts";
import { contents, landscapeDescriptor, seedEntry, startGardenlet } from "../../bed/gardenlet/index.ts";
import { garden, runtime } from "../../bed/index.ts";
import { SEED_NAME } from "../bed-values.ts";
import { inputOf } from "./gardener.ts";

const [, virtual] = topologies;
const descriptor = landscapeDescriptor();

const cloudSecret = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace: "garden-dev", name: "cloud" },
  stringData: { key: "a cloud's key" },
};
const administrators = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRoleBinding",
  metadata: { name: "administrators" },
  roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
  subjects: [{ apiGroup: "rbac.authorization.k8s.io", kind: "Group", name: "administrators" }],
};
const gardenContents = { objects: [...contents, cloudSecret, administrators] };

const controlPlane = { ...inputOf(virtual), descriptor };
const inputs = {
  contents: { imports: { gardenCluster: garden.target, gardenContents }, descriptor },
  gardenlet: {
    imports: { seedCluster: runtime.target, gardenCluster: garden.target, ...seedEntry(SEED_NAME) },
    descriptor,
  },
  landscape: { ...inputOf(virtual, { gardenContents, seeds: [seedEntry(SEED_NAME)] }), descriptor },
};

/** `earlier` holds the inputs of the parts that must be installed first. */
async function install(recorder, { name, component = name, input, earlier = [], ...more }) {
  await recorder.begin(component, async () => {
    for (const each of earlier) await recorder.succeed(["reconcile"], each);
  });
  const gardenlet = startGardenlet(runtime, garden);
  await recorder.succeed(["reconcile"], input);
  await recorder.freezeAndReconcile(name, input, more);
  await gardenlet.stop();
}

/** `deletes` names Gardener's resources that `delete` must leave empty. */
export async function captureLandscape(recorder) {
  await install(recorder, {
    name: "garden-contents",
    input: inputs.contents,
    earlier: [controlPlane],
    deletes: ["cloudprofiles", "controllerregistrations"],
  });
  await install(recorder, {
    name: "gardenlet",
    input: inputs.gardenlet,
    earlier: [controlPlane, inputs.contents],
    hasGardenlet: true,
    anew: ["certificateExpiry"],
    deletes: ["seeds"],
  });
  await install(recorder, {
    name: "landscape",
    component: "gardener",
    input: inputs.landscape,
    hasGardenlet: true,
    deletes: ["cloudprofiles", "controllerregistrations", "seeds"],
  });
}
