import { expect } from "chai";
import { createCa } from "../../bed/certificates.ts";

import { accessIn, controlPlane, gardenletPair, hasRealApi, parts, withSpec } from "../../bed/gardenlet/index.ts";
import { eventually, garden, kubeconfigText, pods as rules, runtime, writesDuring } from "../../bed/index.ts";
import { selects } from "../../../src/kube/selector.ts";
import { gardenletPods, withGardenAndStandIn } from "./gardenlet.ts";

const { gardenlet } = parts;
const STORED = "garden/gardenlet-kubeconfig";
const stored = async () => accessIn((await runtime.secretData(STORED)).kubeconfig);
const store = async (changes) =>
  runtime.putSecret(STORED, { kubeconfig: kubeconfigText({ ...(await stored()), ...changes }) });

async function expectRefusal(words, ...args) {
  let run;
  expect(await writesDuring(async () => (run = await gardenlet.attempt(...args))), run?.stderr).to.deep.equal([]);
  expect(run.code, run.stderr).to.be.oneOf([1, 2]);
  expect(run.stderr, run.stderr).to.match(words);
}

/** Runs `check` while this object exists. */
async function withObject(cluster, object, check) {
  await cluster.create(object);
  const { kind, metadata } = object;
  const key = [metadata.namespace, metadata.name].filter(Boolean).join("/");
  await check();
  await cluster.delete(kind, key);
  await eventually(async () => (await cluster.get(kind, key)) === undefined);
}

const crd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "servicemonitors.monitoring.coreos.com" },
  spec: {
    group: "monitoring.coreos.com",
    scope: "Namespaced",
    names: { kind: "ServiceMonitor", plural: "servicemonitors" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
  },
};

describe(`a gardenlet by itself, as a stand-in, with ${controlPlane}`, function () {
  const standIn = withGardenAndStandIn(this);

  it("is refused before the first write if it is newer than the API server by a patch, or three minors older", async () => {
    await expectRefusal(/cannot be newer than Gardener's API server/, "reconcile", {}, { version: "v1.149.4" });
    await expectRefusal(/more than 2 minor versions behind/, "reconcile", {}, { version: "v1.146.0" });
  });

  it("is refused before the first write with a wrong pod network", () =>
    expectRefusal(
      /networks\.pods: does not hold 10\.2\./,
      "reconcile",
      withSpec({ networks: { pods: "10.77.0.0/16" } }),
    ));

  it("is refused before the first write with credentials that are not there", () =>
    expectRefusal(
      /Secret\/garden\/typo does not exist, and the Seed's dns\.provider/,
      "reconcile",
      withSpec({ dns: { provider: { credentialsRef: { name: "typo" } } } }),
    ));

  it("is refused before the first write with its VPA off and no CRD, or with a WorkloadIdentity and no issuer", () =>
    expectRefusal(
      /^(?=[^]*Autoscaler\.enabled: is false, but .* has no VerticalPodAutoscaler CRD)[^]*backup\.credentialsRef: needs a workload-identity issuer/,
      "reconcile",
      withSpec({
        settings: { verticalPodAutoscaler: { enabled: false } },
        backup: { provider: "test", credentialsRef: { kind: "WorkloadIdentity", name: "backups" } },
      }),
    ));

  it("is refused before the first write with a Seed that the garden refuses in a dry run", () =>
    expectRefusal(
      /would refuse the Seed.*Duplicate value/,
      "reconcile",
      withSpec({ provider: { zones: ["a", "a"] } }),
    ));

  it("warns of a zone that no node has", async () => {
    const labelled = (zone) => ({
      apiVersion: "v1",
      kind: "Node",
      metadata: { name: zone, labels: { "topology.kubernetes.io/zone": zone } },
      spec: { unschedulable: true },
    });
    await withObject(runtime, labelled("a"), () =>
      withObject(runtime, labelled("here-1"), async () => {
        const { stdout, stderr } = await gardenlet.attempt("plan", withSpec({ provider: { zones: ["a", "b", "1"] } }));
        expect([...new Set((stdout + stderr).match(/zones\[\d\]: no node .*?=\w+/g))]).to.deep.equal([
          "zones[1]: no node of the seed cluster has the label topology.kubernetes.io/zone=b",
        ]);
      }),
    );
  });

  it("is refused before the first write with a provider that is not registered (needs GARDENER_BIN_DIR)", async function () {
    if (!hasRealApi) this.skip();
    await expectRefusal(
      /would refuse the Seed.*non-registered/,
      "reconcile",
      withSpec({ provider: { type: "other" } }),
    );
  });

  it("is refused before the first write where a Gardenlet resource or the self-upgrade keeps it", async () => {
    const metadata = { namespace: "garden", name: "gardenlet-selfupgrade-config" };
    await withObject(runtime, { apiVersion: "v1", kind: "ConfigMap", metadata }, () =>
      expectRefusal(/manage its own Deployment/, "reconcile"),
    );
    for (const kind of hasRealApi ? [] : ["Gardenlet", "ManagedSeed"]) {
      const object = {
        apiVersion: "seedmanagement.gardener.cloud/v1alpha1",
        kind,
        metadata: { namespace: "garden", name: "first" },
      };
      await withObject(garden, object, () => expectRefusal(new RegExp(`${kind}/garden/first`), "reconcile"));
    }
  });

  it("is refused before the first write where it would cut off someone's pod, or take over their CRD", async () => {
    const spec = { containers: [{ name: "app", image: "registry.example.test/app:1" }] };
    await withObject(
      runtime,
      { apiVersion: "v1", kind: "Pod", metadata: { namespace: "garden", name: "stranger" }, spec },
      () =>
        withObject(runtime, crd, () =>
          expectRefusal(/cut off the pods stranger[^]*overwrites the CRDs servicemonitors/, "reconcile"),
        ),
    );
  });

  it("is refused before the first write where the garden publishes another CA than that of its address", async () => {
    await garden.withoutControllers(["root-ca-cert-publisher"]);
    const publish = (crt) =>
      garden.patch("ConfigMap", "gardener-system-public/kube-root-ca.crt", { data: { "ca.crt": crt } });
    await publish((await createCa("other")).crt);
    await expectRefusal(/kube-root-ca\.crt holds another CA/, "reconcile");
    await publish(garden.ca.crt);
  });

  it("names a garden that signs nothing, and one that takes no bootstrap token", async () => {
    expect((await gardenlet.attempt("reconcile", { bootstrapMethod: "token" })).stderr).to.include(
      "--enable-bootstrap-token-auth",
    );
    standIn().signs = false;
    const { code, stderr } = await gardenlet.attempt("reconcile");
    expect(code).to.equal(1);
    expect(stderr).to.include("nobody signs it").and.include("csrsigning");
    standIn().signs = true;
  });

  it("finishes the bootstrap, leaves nothing of it, and exports its certificate's end", async () => {
    const { exports } = await gardenlet.succeed("reconcile");
    expect(exports).to.include({ seedName: "first", version: "v1.149.3" }).and.have.property("certificateExpiry");
    const left = [
      ...(await garden.list("Secret")),
      ...(await garden.list("ServiceAccount")),
      ...(await runtime.list("Secret")),
    ];
    expect(
      left.map(({ metadata }) => metadata.name).filter((name) => /^bootstrap-token|gardenlet.*bootstrap/.test(name)),
    ).to.deep.equal([]);
    expect(await writesDuring(() => gardenlet.succeed("reconcile"))).to.deep.equal([]);
  });

  it("gives every pod of ours a policy that lets its traffic pass", async () => {
    const policies = await runtime.list("NetworkPolicy", { namespace: "garden" });
    for (const { metadata } of await runtime.list("Pod", { namespace: "garden" })) {
      const [{ spec }] = policies.filter((policy) => selects(policy.spec.podSelector, metadata.labels));
      expect(spec.egress, metadata.name).to.deep.equal([{}]);
      if (metadata.labels.role !== "gardenlet") expect(spec.ingress, metadata.name).to.deep.equal([{}]);
    }
  });

  it("is refused a changed ingress domain, another name, and another garden", async () => {
    await expectRefusal(
      /ingress\.domain: must stay ingress\.example\.test/,
      "reconcile",
      withSpec({ ingress: { domain: "other.example.test" } }),
    );
    await expectRefusal(/another gardenlet installation|that of the Seed first/, "reconcile", {
      componentConfiguration: { seedConfig: { metadata: { name: "second" } } },
    });
    await withObject(
      runtime,
      {
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { namespace: "kube-system", name: "cluster-identity" },
        data: { "cluster-identity": "other" },
      },
      () => expectRefusal(/belongs to the garden/, "reconcile", { gardenCluster: runtime.target }),
    );
  });

  for (const [fault, changes, requests] of [
    ["an expired certificate", () => gardenletPair(garden, "first", { notAfter: new Date(Date.now() - 1000) }), 1],
    ["a certificate of another signer", async () => gardenletPair({ clientCa: await createCa("former") }, "first"), 1],
    ["a wrong stored CA", async () => ({ ca: (await createCa("wrong")).crt }), 0],
    ["a former address", () => ({ server: "https://10.255.0.9:6443" }), 0],
  ]) {
    it(`repairs ${fault} in one run, with new pods`, async () => {
      const before = await gardenletPods();
      const asked = standIn().requests;
      await store(await changes());
      expect((await gardenlet.attempt("status")).code).to.equal(3);
      await gardenlet.succeed("reconcile");
      expect(await stored()).to.include({ server: garden.server, ca: garden.ca.crt });
      expect(standIn().requests - asked).to.equal(requests);
      expect(await gardenletPods()).to.not.have.members(before);
      await gardenlet.succeed("status");
    });
  }

  it("replaces no certificate of another Seed, nor any while the garden is out of reach", async () => {
    const working = await stored();
    await store(await gardenletPair(garden, "other"));
    await expectRefusal(/holds the certificate of gardener\.cloud:system:seed:other/, "reconcile");
    await store(await gardenletPair(garden, "first", { notAfter: new Date(Date.now() - 1000) }));
    const gardenCluster = { spec: { config: { kubeconfig: garden.kubeconfig.replace(":6443", ":6444") } } };
    await expectRefusal(/garden: cannot/, "reconcile", { gardenCluster });
    await store(working);
  });

  it("is not deleted over someone's objects of the Seed's kinds", async () => {
    await runtime.installCrd(crd);
    const monitor = {
      apiVersion: "monitoring.coreos.com/v1",
      kind: "ServiceMonitor",
      metadata: { namespace: "default", name: "theirs" },
    };
    await withObject(runtime, monitor, () => expectRefusal(/ServiceMonitor\/default\/theirs/, "delete"));
  });

  it("abandons its Seed under --force, and is taken up again", async () => {
    expect((await gardenlet.succeed(["delete", "--force"])).stderr).to.include("The Seed first stays");
    expect(await gardenletPods()).to.deep.equal([]);
    expect(await runtime.get("PriorityClass", "gardener-system-critical")).to.not.equal(undefined);
    await gardenlet.succeed("reconcile");
  });

  it("deletes a Seed again that a restart has brought back", async () => {
    await rules.set("gardenlet", "lingering", { existing: true });
    const seed = await garden.get("Seed", "first");
    const run = gardenlet.start("delete");
    await run.logged("stopping the gardenlet");
    await garden.create({ apiVersion: seed.apiVersion, kind: "Seed", metadata: { name: "first" }, spec: seed.spec });
    await rules.release();
    const { code, stderr } = await run.done;
    expect(code, stderr).to.equal(0);
    expect(stderr).to.include("cannot be revoked");
    expect(await garden.get("Seed", "first")).to.equal(undefined);
    expect(await runtime.get("Secret", STORED)).to.equal(undefined);
    expect(await runtime.list("NetworkPolicy")).to.deep.equal([]);
    await parts.controlPlane.succeed("status");
  });

  it("of someone else's gets a policy from the control plane, unless one admits its pods", async () => {
    await runtime.namespace("garden", { "high-availability-config.resources.gardener.cloud/consider": "true" });
    const policy = (name, spec) => ({
      apiVersion: "networking.k8s.io/v1",
      kind: "NetworkPolicy",
      metadata: { namespace: "garden", name },
      spec: { podSelector: {}, ...spec },
    });
    await runtime.create(policy("deny-all", { policyTypes: ["Ingress", "Egress"] }));
    await withObject(runtime, policy("theirs", { egress: [{}] }), () => parts.controlPlane.succeed("plan"));
    expect(await writesDuring(() => parts.controlPlane.succeed("reconcile"))).to.include(
      "patch networkpolicies/gardener-controlplane",
    );
    await parts.controlPlane.succeed("plan");
  });
});
