// What the fault tests of Gardener share.
import { expect } from "chai";
import { gardenerDescriptor, gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { expectServing, expectWebhooksAnswer } from "../../bed/gardener/installation.ts";
import { runtime } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { expectClustersMatch } from "../day-two/views.ts";
import { direct } from "./kill.ts";

export const [, topology] = topologies;

export function inputOf(more = {}, version = undefined) {
  const single = { gardenerAdmissionController: { deploymentConfiguration: { replicaCount: 1 } } };
  return {
    imports: gardenerImports(topology, merged({ ...direct, ...single }, more)),
    descriptor: gardenerDescriptor(version),
  };
}

/** Undefined until a run has first stored the state. */
export async function storedState() {
  const data = await runtime.secretData("garden/groundwork-gardener");
  return data && JSON.parse(data["state.json"]);
}

export async function expectConverged({ exports }) {
  expect(exports.pending).to.deep.equal([]);
  expect(exports.gardenerAPIServerCABundle).to.equal(exports.gardenerAPIServerCA.crt);
  await Promise.all([expectServing(topology), expectClustersMatch(topology, exports), expectWebhooksAnswer(topology)]);
}
