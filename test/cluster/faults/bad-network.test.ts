import { expect } from "chai";
import { FAULTS, seeded } from "../../bed/fault-proxy.ts";
import { killSeed } from "../../bed/kill-points.ts";
import { store } from "../../bed/gardener/index.ts";
import {
  beyondLease,
  eventually,
  groundwork,
  pods,
  recordWrites,
  reset,
  runtime,
  startGroundwork,
  succeed,
  timeOutAt,
} from "../../bed/index.ts";
import { differingIn, expectReadable, keysIn, PAIRS, shootStates } from "../day-two/views.ts";
import { expectConverged, inputOf, topology } from "./gardener.ts";
import { withProxies } from "./proxies.ts";

const LEASE = "garden/groundwork-gardener";
const WAITS_FOR_PODS = /gardener-apiserver: \d of 1 pods/;

describe("through a proxy that fails a fifth of all requests", () => {
  const random = seeded(killSeed);
  const seen = new Set();
  const decide = () => {
    const fault = random() < 0.2 ? FAULTS[Math.floor(random() * FAULTS.length)] : undefined;
    seen.add(fault);
    return fault;
  };
  const env = { GROUNDWORK_REQUEST_TIMEOUT_SECONDS: "0.5" };
  const run = (args, more) => withProxies(decide, (proxied) => succeed(args, proxied({ ...inputOf(more), env })));
  let first;
  before(reset);

  it("an install converges", async () => {
    first = await run("reconcile");
    await expectConverged(first);
    expect([...seen]).to.include.members(FAULTS);
  });

  it("a rotation converges", async () => {
    await store.put(shootStates(3));
    const rotated = await run("reconcile", { certificateRotation: { rotate: true } });
    await expectConverged(rotated);
    expect(differingIn(first.exports, rotated.exports)).to.deep.equal(PAIRS);
    expect(keysIn(rotated.exports)).to.deep.equal(keysIn(first.exports));
    await expectReadable(topology, 3);
  });

  it("a delete converges", async () => {
    await run("delete");
    expect(await runtime.list("Deployment", { namespace: "garden" })).to.deep.equal([]);
  });
});

describe("the Lease", () => {
  beforeEach(reset);

  it("lets five runs at once end in one installation (D13)", async () => {
    const writes = await recordWrites();
    const runs = await Promise.all(Array.from({ length: 5 }, () => succeed("reconcile", inputOf())));
    for (const { exports } of runs) expect(exports).to.deep.equal(runs[0].exports);
    await expectConverged(runs[0]);
    const all = beyondLease(await writes());
    expect(all.filter((write) => write.endsWith("deployments/gardener-apiserver"))).to.have.length(1);
  });

  it("names a live holder, whom a second run waits for until its deadline", async () => {
    await pods.set("gardener-apiserver", "unready");
    const holder = startGroundwork("reconcile", inputOf());
    await holder.logged(WAITS_FOR_PODS);
    const { spec } = await runtime.get("Lease", LEASE);
    expect(spec.renewTime).to.match(/\.\d{6}Z$/);
    expect(spec.leaseDurationSeconds).to.be.at.most(15);

    const words = `still held by ${spec.holderIdentity}`;
    const waiter = await timeOutAt(words, (timeout) => groundwork(["reconcile", timeout], inputOf()));
    expect(waiter.code, waiter.stderr).to.equal(4);
    expect(waiter.stderr).to.include(words);
  });

  it("stops a run from writing once it cannot be renewed, and ends it once another has it", async () => {
    let cut = false;
    let refused = 0;
    const decide = ({ isLease }) => (cut && isLease && ++refused ? "error" : undefined);
    await pods.set("gardener-apiserver", "unready");
    await withProxies(decide, async (proxied) => {
      const run = startGroundwork("reconcile", proxied({ ...inputOf(), env: { GROUNDWORK_LEASE_SECONDS: "2" } }));
      await run.logged(WAITS_FOR_PODS);
      cut = true;
      // Twenty failed renewals take longer than the time for which the run can be sure that it holds the Lease.
      await eventually(() => refused > 20);
      const writes = await recordWrites();
      await pods.release("gardener-apiserver");
      await eventually(
        async () => (await runtime.get("Deployment", "garden/gardener-apiserver")).status.availableReplicas === 1,
      );
      const sofar = refused;
      await eventually(() => refused > sofar + 10);
      await runtime.patch("Lease", LEASE, { spec: { holderIdentity: "another-run" } });
      cut = false;

      const { code, stderr, exports } = await run.done;
      expect(code, stderr).to.equal(1);
      expect(stderr).to.include("now belongs to another-run");
      expect(exports).to.equal(undefined);
      expect(beyondLease(await writes())).to.deep.equal([]);
      expect((await runtime.get("Lease", LEASE)).spec.holderIdentity).to.equal("another-run");
    });
  });
});
