import { expect } from "chai";
import { startProxy } from "../../bed/fault-proxy.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { impatient, runner } from "../../bed/gardener/installation.ts";
import { createCa, issue } from "../../bed/certificates.ts";
import { groundwork, pods, recordWrites, reset, runtime, succeed } from "../../bed/index.ts";
import * as ccm from "../cloud-controller-manager/fixtures.ts";
import { otherComponents } from "../components.ts";
import { api, expectRefusal } from "../day-two/views.ts";
import { inventoryOf, stateKey } from "./marks.ts";

const [single] = topologies;

/** Runs through a proxy that lets `meddle` act just before the first write whose path matches, and then sends it on. */
async function meddling(pattern, meddle, run) {
  let meddled;
  const proxy = await startProxy(runtime, ({ isWrite, path }) =>
    isWrite && pattern.test(path) ? { answer: true, before: (meddled ??= meddle()) } : undefined,
  );
  try {
    const result = await run({ runtimeCluster: proxy.target });
    expect(meddled, `a write to ${pattern}`).not.to.equal(undefined);
    return result;
  } finally {
    proxy.close();
  }
}

describe("someone else's Secret under a name that Gardener's imports ask for", () => {
  const gardener = runner(single);
  const domain = (name) => ({
    defaultDomains: [{ domain: `${name}.example.test`, provider: "test", stringCredentials: { token: "our-token" } }],
  });
  const keyOf = (name) => `garden/default-domain-${name}-example-test`;
  const theirs = { password: "their-password" };

  before(() => reset().then(() => gardener.succeed("reconcile")));

  it("is refused, with its owner and how to hand it over", async () => {
    await runtime.putSecret(keyOf("a"), theirs, { labels: { "app.kubernetes.io/managed-by": "vault-sync" } });
    const stderr = await expectRefusal(() => gardener.attempt("reconcile", domain("a")), /belongs to vault-sync/);
    expect(stderr).to.include(
      "kubectl annotate --overwrite -n garden secret default-domain-a-example-test groundwork/installation=garden/gardener",
    );

    await runtime.patch("Secret", keyOf("a"), {
      metadata: { annotations: { "groundwork/installation": "garden/gardener" } },
    });
    await gardener.succeed("reconcile", domain("a"));
    expect(await runtime.secretData(keyOf("a"))).to.deep.equal({ token: "our-token" });
  });

  it("stays if it appears just before our write, and is never pruned for being in the inventory", async () => {
    const { code, stderr } = await meddling(
      /default-domain-b/,
      () => runtime.putSecret(keyOf("b"), theirs),
      (access) => gardener.attempt("reconcile", { ...access, ...domain("b") }),
    );
    expect([code, stderr.includes("belongs to someone else (field manager test)")], stderr).to.deep.equal([1, true]);
    expect(await inventoryOf("garden/groundwork-gardener", "runtime")).to.deep.include({
      kind: "Secret",
      key: keyOf("b"),
    });

    expect((await gardener.succeed("reconcile")).stderr).to.include("stays, because Groundwork did not make it");
    expect(await runtime.secretData(keyOf("b"))).to.deep.equal(theirs);
    expect((await gardener.succeed("reconcile")).stderr).not.to.include("stays");
  });

  it("stays if someone takes it from us just before it is pruned", async () => {
    await gardener.succeed("reconcile", domain("c"));
    const { code, stderr } = await meddling(
      /default-domain-c/,
      () => runtime.patch("Secret", keyOf("c"), { metadata: { annotations: null } }),
      (access) => gardener.attempt("reconcile", access),
    );
    expect(code, stderr).to.equal(0);
    expect(await runtime.get("Secret", keyOf("c"))).not.to.equal(undefined);
  });

  it("keeps a certificate that its owner writes between our read and the write-back of a renewal", async () => {
    const ca = await createCa("theirs");
    const leaf = async () => {
      const { crt, key } = await issue(ca, { name: "api", hosts: ["gardener-apiserver.garden.svc"] });
      return { "tls.crt": crt, "tls.key": key };
    };
    const first = await leaf();
    const second = await leaf();
    await runtime.putSecret("pki/ca", { "ca.crt": ca.crt, "ca.key": ca.key });
    await runtime.putSecret("pki/leaf", first);
    const reference = (name) => ({ secretRef: { namespace: "pki", name } });
    const imports = { ...api({ ca: reference("ca"), tls: reference("leaf") }), certificateRotation: { id: "1" } };

    const { code, stderr } = await meddling(
      /namespaces\/pki\/secrets\/leaf/,
      () => runtime.putSecret("pki/leaf", second),
      (access) => gardener.attempt("reconcile", { ...access, ...imports }),
    );
    expect([code, stderr.includes("Secret/pki/leaf was changed by someone else")], stderr).to.deep.equal([1, true]);
    expect(await runtime.secretData("pki/leaf")).to.deep.equal(second);
    const { exports } = await gardener.succeed("reconcile", imports);
    expect((await runtime.secretData("pki/leaf"))["tls.crt"]).to.equal(exports.gardenerAPIServerTLSServing.crt);
  });
});

describe("an object that someone has put in the place of ours", () => {
  for (const { name, prepare, input, deployment } of otherComponents) {
    it(`is neither overwritten nor deleted by ${name}`, async () => {
      await prepare();
      await succeed(["reconcile", "--no-wait"], input());
      const home = stateKey(name, deployment.split("/")[0]);
      const { key } = (await inventoryOf(home, "runtime")).find(({ kind }) => kind === "ServiceAccount");
      const [namespace, account] = key.split("/");
      await runtime.delete("ServiceAccount", key);
      const metadata = { namespace, name: account, labels: { "kustomize.toolkit.fluxcd.io/name": "apps" } };
      const theirs = await runtime.create({ apiVersion: "v1", kind: "ServiceAccount", metadata });

      const { code, stderr } = await groundwork("reconcile", input());
      expect([code, stderr.includes(`ServiceAccount/${key} belongs to Flux`)], stderr).to.deep.equal([1, true]);
      await succeed(["delete", "--no-wait"], input());
      expect(await runtime.get("ServiceAccount", key)).to.deep.equal(theirs);
    });
  }
});

describe("a status", () => {
  const { prepare, input } = otherComponents.at(-1);
  const run = (args, more, env) => groundwork(args, { ...input(), imports: { ...input().imports, ...more }, env });
  const isStatus = ({ subresource }) => subresource === "status";

  before(prepare);

  it("keeps a condition that someone adds between our read and our write", async () => {
    const added = { type: "Theirs", status: "True", lastTransitionTime: "2026-01-01T00:00:00Z" };
    const { code, stderr } = await meddling(
      /clusteroperators\/.*\/status/,
      () => runtime.status("ClusterOperator", "cloud-controller-manager", { conditions: [added] }),
      (access) => run("reconcile", access),
    );
    expect(code, stderr).to.equal(0);
    const { conditions } = (await ccm.clusterOperator()).status;
    expect(conditions).to.deep.include(added);
    expect(conditions.find(({ type }) => type === "Available").status).to.equal("True");
  });

  for (const [when, change] of [
    ["before the first write", { cloudConfig: { config: "[broken" } }],
    ["in a roll-out", { nodeSelector: { attempt: "second" } }],
  ]) {
    it(`of a failure ${when} is written under the Lease`, async () => {
      await pods.set("aws-cloud-controller-manager", "crash");
      const writes = await recordWrites();
      const { code, stderr } = await run(
        "reconcile",
        { cloudControllerManager: ccm.settingsFor("AWS", change) },
        impatient,
      );
      expect(code, stderr).to.be.oneOf([1, 2]);
      const all = await writes();
      expect(all.filter(isStatus)).not.to.be.empty;
      expect([all[0].resource, all.at(-1).resource]).to.deep.equal(["leases", "leases"]);
      expect((await ccm.clusterOperator()).status.conditions.find(({ type }) => type === "Degraded").status).to.equal(
        "True",
      );
    });
  }
});
