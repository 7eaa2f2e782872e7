import { expect } from "chai";
import { runtime, writesDuring } from "../bed/index.ts";
import { passes } from "../bed/eventually.ts";
import { merged } from "../bed/merged.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import { backedUpTo } from "../node/virtual-garden/backups.ts";
import { describeGarden, gardenOf, landscape, podIds, putNote } from "../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../node/virtual-garden/object-store.ts";
import { codeIn, loseCluster, shipped } from "../node/virtual-garden/restores.ts";
import { contentsWith, expectAdmissionAnswers, expectNothingLeft, loadAdmission } from "./local.ts";

/** The chart's pods are not `restricted`. */
const allowPods = () =>
  runtime.patch("Namespace", "garden", { metadata: { labels: { "pod-security.kubernetes.io/enforce": "baseline" } } });

describeGarden("provider-local's real admission in a deployed garden", () => {
  const rotation = {};
  let store, exports;
  const imports = (more = {}, etcd = {}) =>
    merged(
      backedUpTo(store, etcd),
      contentsWith(),
      { runtimeCluster: runtime.target, virtualGarden: { rotation } },
      more,
    );
  const run = async (...args) => ({ exports } = await landscape.succeed(reconcile, imports(...args)));

  before(async () => {
    await Promise.all([loadAdmission(), allowPods()]);
    store = await startObjectStore();
  });
  after(() => store?.stop());

  it("answers after one run on an empty cluster, and a repeat restarts nothing", async () => {
    await run();
    await expectAdmissionAnswers(await gardenOf(exports));
    const pods = await podIds("groundwork/admission");
    expect(pods).to.have.length(2);
    expect(await writesDuring(run)).to.deep.equal([]);
    expect(await podIds("groundwork/admission")).to.deep.equal(pods);
    await landscape.succeed("status", imports());
  });

  it("holds up a rotation until its pods have the new credentials", async () => {
    Object.assign(rotation, { serverCA: { id: "1" }, serviceAccountKey: { id: "1" } });
    const alone = [...reconcile, "--only=control-plane"];
    for (const text of (await landscape.succeed(alone, imports())).exports.pending) {
      const [, name, confirmed] = /rotation\.(\w+)\.confirmed to (\w+)/.exec(text);
      rotation[name].confirmed = confirmed;
    }
    ({ exports } = await landscape.succeed(alone, imports()));
    expect(exports.pending.join()).to.include("do not have the new credentials yet");
    await expectAdmissionAnswers(await gardenOf(exports));
  });

  it("lets that rotation finish in one whole run", async () => {
    await run();
    expect(exports.pending).to.deep.equal([]);
    await expectAdmissionAnswers(await gardenOf(exports));
    await landscape.succeed("status", imports());
  });

  it("answers again after the cluster is lost", async () => {
    await shipped(store, await putNote(await gardenOf(exports), "last"));
    await loseCluster(store);
    await allowPods();
    await run({ restoreFrom: exports }, { restore: { id: "1", until: "latest" } });
    const garden = await gardenOf(exports);
    await inTime(passes(() => expectAdmissionAnswers(garden)));
  });

  it("leaves nothing when it is turned off", async () => {
    const off = imports(contentsWith({ enabled: false }));
    const { stderr } = await landscape.attempt(reconcile, off);
    await landscape.succeed([...reconcile, `--confirm=${codeIn(stderr)}`], off);
    await expectNothingLeft(await gardenOf(exports));
  });
});
