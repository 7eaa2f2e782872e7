import { X509Certificate } from "node:crypto";
import { expect } from "chai";
import { createCa, issue } from "../bed/certificates.ts";
import { chartRelease, hasChart } from "../bed/gardenlet/chart.ts";
import { accessIn } from "../bed/gardenlet/stand-in.ts";
import { installRelease } from "../bed/helm.ts";
import { kubeconfigText, runtime } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { inTime, isReady, livePods } from "../node/scenario.ts";
import { gardenOf } from "../node/virtual-garden/landscape.ts";
import { describeLandscape, example, SEED } from "./example.ts";
import { load } from "js-yaml";

const STORED = "garden/gardenlet-kubeconfig";
const MANAGER = "virtual-garden-kube-controller-manager";
const ROOT_CA = "gardener-system-public/kube-root-ca.crt";
const stored = async () => accessIn((await runtime.secretData(STORED)).kubeconfig);
const store = async (changes) =>
  runtime.putSecret(STORED, { kubeconfig: kubeconfigText({ ...(await stored()), ...changes }) });

describeLandscape("a gardenlet that bootstraps by token, with no seed authorizer", () => {
  let garden, exports;
  const changes = {
    overlay: { rbac: { seedAuthorizer: { enabled: false } } },
    seed: { bootstrapMethod: "token", waitFor: "gardenlet" },
  };
  const onlySeed = ["reconcile", "--only=seed/first"];
  const requests = async () => (await garden.list("CertificateSigningRequest")).length;

  async function scaleManager(replicas) {
    await runtime.patch("Deployment", `garden/${MANAGER}`, { spec: { replicas } });
    await inTime(
      async () =>
        (await runtime.list("Pod", { namespace: "garden", labelSelector: "component=kube-controller-manager" }))
          .length === replicas,
    );
  }

  async function killedAt(text, args) {
    const run = example.start(args, { ...changes, env: { GROUNDWORK_LEASE_SECONDS: "2" } });
    await inTime(() => run.exited || run.stderr.includes(text));
    run.signal("SIGKILL");
    expect((await run.done).signal, run.stderr).to.equal("SIGKILL");
  }

  it("is carried on after a kill in the control plane and one in the contents", async () => {
    await killedAt("Deployment/garden/gardener-apiserver created", "reconcile");
    await killedAt("contents: garden: ", "reconcile");
    ({ exports } = await example.succeed(["reconcile", "--only=control-plane", "--only=contents"], changes));
    garden = await gardenOf(exports);
  });

  it("names a garden that publishes another CA, and one with no signer although the pod is ready", async () => {
    await scaleManager(0);
    const { data } = await garden.get("ConfigMap", ROOT_CA);
    await garden.patch("ConfigMap", ROOT_CA, { data: { "ca.crt": (await createCa("other")).crt } });
    expect((await example.attempt(onlySeed, changes)).stderr).to.include("kube-root-ca.crt holds another CA");
    await garden.patch("ConfigMap", ROOT_CA, { data });

    const { code, stderr } = await example.attempt(onlySeed, changes);
    expect(code).to.equal(1);
    expect(stderr).to.include("nobody signs it");
    expect((await livePods("garden", "role=gardenlet")).map(isReady)).to.deep.equal([true]);
  });

  it("replaces an expired token, and after a kill in this part too the Seed gets ready", async () => {
    await runtime.patch("Deployment", "garden/gardenlet", { spec: { replicas: 0 } });
    const [{ metadata }] = await garden.list("Secret", {
      namespace: "kube-system",
      fieldSelector: "type=bootstrap.kubernetes.io/token",
    });
    await garden.patch("Secret", `kube-system/${metadata.name}`, {
      stringData: { expiration: "2020-01-01T00:00:00Z" },
    });
    await inTime(
      async () => (await runtime.list("Pod", { namespace: "garden", labelSelector: "role=gardenlet" })).length === 0,
    );
    const { token } = accessIn((await runtime.secretData(`${STORED}-bootstrap`)).kubeconfig);
    const holder = await gardenOf(exports, { crt: undefined, key: undefined, token });
    await inTime(async () => (await holder.raw("GET", "/api")).status === 401);
    await killedAt("Deployment/garden/gardenlet changed", "reconcile");
    await example.succeed("reconcile", merged(changes, { seed: { waitFor: "seed" } }));
    expect((await garden.request("GET", SEED)).status.lastOperation.state).to.equal("Succeeded");
    expect(await garden.get("Secret", `kube-system/${metadata.name}`)).to.equal(undefined);
  });

  it("gets a new certificate for an expired one", async () => {
    const data = await runtime.secretData(`garden/${MANAGER}`);
    const pairOf = (crt) => ({ crt: data[crt], key: data[crt.replace(/crt$/, "key")] });
    const signer = Object.keys(data)
      .filter((key) => key.endsWith(".crt"))
      .map(pairOf)
      .find(({ crt, key }) => key && new X509Certificate(crt).ca);
    await store(
      await issue(signer, {
        name: "gardener.cloud:system:seed:first",
        groups: ["gardener.cloud:system:seeds"],
        notAfter: new Date(Date.now() - 1000),
      }),
    );
    await example.succeed(onlySeed, changes);
    expect(new Date(new X509Certificate((await stored()).crt).validTo)).to.be.above(new Date());
  });

  it("keeps its certificate when a wrong stored CA is repaired", async () => {
    const working = await stored();
    await store({ ca: (await createCa("wrong")).crt });
    await runtime.delete("Pod", `garden/${(await livePods("garden", "role=gardenlet"))[0].metadata.name}`);
    await example.succeed(onlySeed, changes);
    expect(await stored()).to.deep.equal(working);
  });

  it("is carried along by a rotation of the garden's CAs", async () => {
    const before = await stored();
    const rotation = { serverCA: { id: "1" }, clientCA: { id: "1" } };
    changes.overlay.virtualGarden = { rotation };
    for (const text of (await example.succeed("reconcile", changes)).exports.pending) {
      const [, name, confirmed] = /rotation\.(\w+)\.confirmed to (\w+)/.exec(text);
      rotation[name].confirmed = confirmed;
    }
    ({ exports } = await example.succeed("reconcile", changes));
    expect(exports.pending).to.deep.equal([]);
    garden = await gardenOf(exports);
    const after = await stored();
    expect(after.ca).to.include(exports.virtualGardenApiserverCaPem).and.not.equal(before.ca);
    await (await gardenOf(exports, { crt: after.crt, key: after.key })).request("GET", SEED);
    expect((await (await gardenOf(exports, { crt: before.crt, key: before.key })).raw("GET", SEED)).status).to.equal(
      401,
    );
  });

  it("is adopted from a Helm release with its certificate, and never without its policy (needs ../shared)", async function () {
    if (!hasChart) this.skip();
    const working = await stored();
    const { spec } = await runtime.get("Deployment", "garden/gardenlet");
    const { seedConfig } = load((await runtime.get("ConfigMap", "garden/gardenlet-configmap")).data["config.yaml"]);
    await example.succeed(["delete", "--force", "--only=seed/first"], changes);
    // It outlasts a gardenlet, and Helm must have made it.
    await runtime.delete("PriorityClass", "gardener-system-critical");
    await runtime.putSecret(STORED, { kubeconfig: kubeconfigText(working) });
    const objects = chartRelease(spec.template.spec.containers[0].image, (config) => ({ ...config, seedConfig }));
    await installRelease(runtime, { name: "gardenlet", namespace: "garden", objects });
    await inTime(async () => (await livePods("garden", "role=gardenlet")).some(isReady));

    const asked = await requests();
    const since = await runtime.mark();
    await example.succeed(onlySeed, changes);
    const writes = (await runtime.writes(since)).map(({ verb, resource, name }) => `${verb} ${resource}/${name}`);
    expect(writes.lastIndexOf("patch networkpolicies/allow-all-egress-from-gardenlet")).to.be.within(
      0,
      writes.indexOf("patch deployments/gardenlet"),
    );
    expect(writes.filter((write) => write.startsWith("delete networkpolicies"))).to.deep.equal([]);
    expect(
      (await runtime.get("NetworkPolicy", "garden/allow-all-egress-from-gardenlet")).spec.podSelector,
    ).to.deep.equal({ matchLabels: { app: "gardener", role: "gardenlet" } });
    expect([(await stored()).crt, await requests()]).to.deep.equal([working.crt, asked]);
    const names = [
      ...(await runtime.list("ConfigMap", { namespace: "garden" })),
      ...(await runtime.list("Secret", { namespace: "garden" })),
    ].map(({ metadata }) => metadata.name);
    expect(names.filter((name) => /^gardenlet-.*-[0-9a-f]{8}$|^sh\.helm/.test(name))).to.deep.equal([]);
  });
});
