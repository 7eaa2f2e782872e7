import { expect } from "chai";
import { reportOf } from "../bed/incident.ts";
import { recordWrites, runtime } from "../bed/index.ts";
import { reconcile } from "../node/scenario.ts";
import { landscape } from "../node/virtual-garden/landscape.ts";

const KINDS = { pods: "Pod", persistentvolumeclaims: "PersistentVolumeClaim" };

const wordsOf = ({ action, ref, detail }) => `${action} ${ref.kind}/${ref.name}: ${detail}`;
const isOfMembers = (effect) => /etcd member|etcd's (members|alarm)|defragment|member's data/.test(effect.detail);

/** As the example's account, with no imports. */
export async function reportAsAccount(command) {
  const kubeconfig = await runtime.kubeconfigFor("system:serviceaccount:groundwork:groundwork", ["audited"]);
  return reportOf(command, { runtime: kubeconfig });
}

/**
 * Plans and runs. What the plan is sure to do to etcd's members must be in the history, and what the history has must
 * have been in the plan. So must each pod and claim that the API server saw deleted. Gives the history's effects.
 */
export async function reconcileAsPlanned(imports) {
  const { stdout, stderr } = await landscape.attempt(["plan", "--output=json"], imports);
  const planned = JSON.parse(stdout).effects?.filter(isOfMembers);
  expect(planned, stderr).to.be.an("array");
  const writes = await recordWrites();
  await landscape.succeed(reconcile, imports);
  const deleted = (await writes())
    .filter(({ verb, resource, code }) => verb === "delete" && resource in KINDS && code < 300)
    .map(({ resource, name }) => `delete ${KINDS[resource]}/${name}`);

  const { installations } = await reportAsAccount("history");
  const done = installations[0].runs[0].effects.filter(isOfMembers).map(wordsOf);
  expect(planned.map(wordsOf)).to.include.members(done);
  expect(done).to.include.members(planned.filter(({ possible }) => !possible).map(wordsOf));
  expect(done.map((text) => text.split(":")[0])).to.include.members(deleted);
  return done;
}
