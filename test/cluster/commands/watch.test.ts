import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "chai";
import { load } from "js-yaml";
import { gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { eventually, passes, recordWrites, reset, runtime, startGroundwork } from "../../bed/index.ts";
import { otherComponents } from "../components.ts";
import { api, expectRefusal } from "../day-two/views.ts";
import { accountTarget, applyExample, example } from "../running/examples.ts";

const [single] = topologies;
const { start, attempt } = runner(single);
const noRest = { GROUNDWORK_INPUT_REST_SECONDS: "0" };
const reconciles = (run) => run.stdout.match(/^Reconciled/gm)?.length ?? 0;
const containerOf = async (key) => (await runtime.get("Deployment", key)).spec.template.spec.containers[0];

/** Does something, and waits until a reconcile has followed and `check` holds. */
async function dealtWith(run, action, check) {
  const before = reconciles(run);
  await action();
  await eventually(async () => reconciles(run) > before && check());
}

async function editIsRepaired(run, key) {
  const { image } = await containerOf(key);
  const edit = [
    { op: "replace", path: "/spec/template/spec/containers/0/image", value: "registry.example.test/by-hand:1" },
  ];
  await dealtWith(
    run,
    () => runtime.patch("Deployment", key, edit, { manager: "kubectl-edit" }),
    async () => (await containerOf(key)).image === image,
  );
}

/** Waits for a spell in which nothing is logged or written, and the Lease is free. */
function atRest(run) {
  return eventually(
    passes(async () => {
      const writes = await recordWrites();
      const log = run.stderr;
      await sleep(1500);
      expect(await writes()).to.deep.equal([]);
      expect(run.stderr).to.equal(log);
      const leases = (await runtime.list("Lease")).filter(({ metadata }) => metadata.name.startsWith("groundwork"));
      expect(leases.map(({ spec }) => spec.holderIdentity)).to.deep.equal([undefined]);
    }),
  );
}

async function stop(run) {
  await atRest(run);
  run.signal("SIGTERM");
  return run.done;
}

describe("watch", () => {
  const imports = {
    internalDomain: {
      domain: "internal.example.test",
      provider: "test",
      secretRef: { name: "credentials" },
    },
  };
  let run, address;
  const scenes = (round) => {
    it("puts a deleted Service back", () =>
      dealtWith(
        run,
        () => runtime.delete("Service", "garden/gardener-scheduler"),
        async () => (await runtime.get("Service", "garden/gardener-scheduler")) !== undefined,
      ));

    it("repairs an edited Deployment", () => editIsRepaired(run, "garden/gardener-scheduler"));

    it("follows a renewed referenced Secret", () =>
      dealtWith(
        run,
        () => runtime.putSecret("garden/credentials", { token: `token-${round}` }),
        async () =>
          (await runtime.secretData("garden/internal-domain-internal-example-test")).token === `token-${round}`,
      ));
  };
  const rewriteImports = (text) => {
    writeFileSync(join(run.folder, "next"), text);
    renameSync(join(run.folder, "next"), join(run.folder, "imports.yaml"));
  };

  before(async () => {
    await reset();
    await runtime.putSecret("garden/credentials", { token: "token-0" });
    for (const file of ["runtime-rbac", "garden-rbac", "watch-rbac"]) await applyExample(runtime, `${file}.yaml`);
    imports.runtimeCluster = await accountTarget(runtime);
    run = start(["watch", "--listen", "127.0.0.1:0"], imports, { env: noRest });
    await eventually(() => reconciles(run) > 0);
    await atRest(run);
    address = `http://${/metrics on (\S+)/.exec(run.stderr)[1]}`;
  });

  it("writes nothing while idle, whatever bookkeeping goes on, and does not hold the Lease", async () => {
    const writes = await recordWrites();
    await runtime.status("PodDisruptionBudget", "garden/gardener-admission-controller", { currentHealthy: 2 });
    await runtime.patch("Deployment", "garden/gardener-scheduler", {
      metadata: { annotations: { "deployment.kubernetes.io/revision": "7" } },
    });
    await sleep(2500);
    expect(await writes()).to.deep.equal([]);
    expect((await runtime.get("Lease", "garden/groundwork-gardener")).spec.holderIdentity).to.equal(undefined);
  });

  scenes(1);

  it("needs no more than the example's RBAC, and its example pod is a restricted one", async () => {
    expect(run.stderr).not.to.include("forbidden");
    await runtime.namespace("groundwork", { "pod-security.kubernetes.io/enforce": "restricted" });
    const { spec } = load(example("watch.yaml")).spec.template;
    const pod = { spec, metadata: { name: "watch" } };
    await runtime.request("POST", "/api/v1/namespaces/groundwork/pods?dryRun=All&fieldValidation=Strict", pod);
  });

  describe("after the API server has restarted", () => {
    before(() => runtime.restartApiServer());
    scenes(2);
  });

  describe("and its imports file", () => {
    it("keeps the last valid one while it is broken, and is not ready", async () => {
      rewriteImports("gardenerAPIServer: [");
      await run.logged("The changed imports are not used");
      expect((await fetch(`${address}/readyz`)).status).to.equal(503);
      expect((await fetch(`${address}/healthz`)).status).to.equal(200);
    });

    it("follows a change, and reports metrics", async () => {
      await dealtWith(
        run,
        () => rewriteImports(JSON.stringify(gardenerImports(single, { ...imports, ...api({ logLevel: "debug" }) }))),
        async () => (await containerOf("garden/gardener-apiserver")).args.includes("--log-level=debug"),
      );
      await eventually(async () => (await fetch(`${address}/readyz`)).status === 200);
      const metrics = await (await fetch(`${address}/metrics`)).text();
      expect(metrics).to.match(/groundwork_reconciles_total\{component="gardener",result="success"\} [1-9]/);
      expect(metrics).to.match(/groundwork_repaired_objects_total\{component="gardener"\} [1-9]/);
    });

    it("backs off after a failure, and recovers once its cause is gone", async () => {
      await runtime.delete("Secret", "garden/credentials");
      await run.logged("Trying again in 2.0 s");
      await dealtWith(
        run,
        () => runtime.putSecret("garden/credentials", { token: "back" }),
        async () => (await fetch(`${address}/readyz`)).ok,
      );
    });

    it("ends with code 0 on SIGTERM", async () => expect((await stop(run)).code, run.stderr).to.equal(0));
  });
});

describe("watch and certificates", () => {
  it("refuses a rotation on every run", async () => {
    await reset();
    await expectRefusal(
      () => attempt("watch", { certificateRotation: { rotate: true } }, { env: noRest }),
      /use certificateRotation\.id/,
    );
  });

  it("wakes when a renewal is due", async () => {
    // Valid from five minutes ago, it is at 80% of its life about four seconds from now.
    const run = start("watch", api({ tls: { validity: "80s" } }), { env: noRest });
    const exported = () => load(readFileSync(run.exportsPath, "utf8")).gardenerAPIServerTLSServing.crt;
    const first = await eventually(exported);
    await run.logged("Reconcile, because a renewal or rotation is due");
    await eventually(() => exported() !== first);
    run.signal("SIGKILL");
    expect(run.stderr).to.include("Renew the API server certificate, because it is past 80% of its life");
  });
});

for (const { name, prepare, input, deployment } of otherComponents) {
  describe(`watch for ${name}`, () => {
    it("repairs an edited Deployment, and then comes to rest", async () => {
      await prepare();
      const run = startGroundwork("watch", { ...input(), env: noRest });
      await eventually(() => reconciles(run) > 0);
      await editIsRepaired(run, deployment);
      expect((await stop(run)).code, run.stderr).to.equal(0);
    });
  });
}
