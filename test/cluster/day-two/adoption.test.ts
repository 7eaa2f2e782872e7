import { expect } from "chai";
import { installChart } from "../../bed/gardener/chart.ts";
import { store, topologies } from "../../bed/gardener/index.ts";
import { expectServing, runner } from "../../bed/gardener/installation.ts";
import { withTraffic } from "../../bed/gardener/traffic.ts";
import { hasHelm, helm } from "../../bed/helm.ts";
import { etcd, garden, reset, runtime, writesDuring } from "../../bed/index.ts";
import {
  api,
  expectClustersMatch,
  expectReadable,
  expectRefusal,
  keyNamesOf,
  keysIn,
  PAIRS,
  rotatedIn,
  serialsOf,
  shootStates,
} from "./views.ts";

const [single, virtual] = topologies;
const version = "v1.141.6";

function expectKept(exports, chart) {
  expect(exports.gardenerIdentity).to.equal(chart.identity);
  expect(exports.gardenerAPIServerEncryptionConfiguration).to.equal(chart.encryption);
  expect(exports.workloadIdentityKey.key).to.equal(chart.signingKey);
  expect(serialsOf(exports.gardenerAPIServerTLSServing.crt)).to.deep.equal(serialsOf(chart.apiServer.crt));
  expect(serialsOf(exports.gardenerAdmissionControllerCA.crt)).to.deep.equal(serialsOf(chart.admission.ca.crt));
  expect(rotatedIn(exports)).to.deep.equal([]);
}

describe("adopting a Helm release in a virtual garden", () => {
  const { succeed, attempt } = runner(virtual, { version });
  let chart;
  before(async function () {
    if (!hasHelm) {
      console.log("skipped: helm is not installed");
      this.skip();
    }
    await reset();
    const edit = ({ kind, metadata, spec, subjects }) => {
      if (kind === "Deployment") spec.template.spec.containers[0].env = [{ name: "FROM_THE_CHART", value: "1" }];
      if (metadata.name === "gardener.cloud:system:scheduler")
        subjects?.push({ kind: "User", name: "former-scheduler" });
    };
    chart = await installChart(virtual, { release: true, edit });
    await store.put(shootStates(3));
  });

  it("is refused under another identity", () =>
    expectRefusal(() => attempt("reconcile", { identity: "mine" }), /another landscape.*example-landscape.*mine/));

  it("is refused where gardener-operator owns it", async () => {
    const mark = (origin) =>
      runtime.patch("Deployment", "garden/gardener-apiserver", {
        metadata: { annotations: { "resources.gardener.cloud/origin": origin } },
      });
    await mark("garden/gardener-apiserver-runtime");
    await expectRefusal(() => attempt("reconcile"), /belongs to gardener-operator/).finally(() => mark(null));
  });

  it("has a plan that shows what changes behaviour, and counts the rest", async () => {
    const plans = [["plan"], ["plan", "--all"], ["plan", "--output", "json"]].map((args) => attempt(args));
    const [{ code, stdout }, all, json] = await Promise.all(plans);
    expect(code).to.equal(3);
    expect(stdout).to.include("FROM_THE_CHART").and.include("former-scheduler");
    expect(stdout).to.include("- spec.template.metadata.labels.heritage: Helm");
    // Of an object's own labels only this one does something: a gardenlet's webhook reads it.
    expect([...new Set(stdout.match(/(?<=^ +)[-+~] metadata\..*/gm))]).to.deep.equal([
      '+ metadata.labels["high-availability-config.resources.gardener.cloud/skip"]: true',
    ]);
    expect(stdout).not.to.include("APIService/v1beta1.core.gardener.cloud");
    expect(stdout).to.match(/\d+ changes on \d+ objects \(\d+ with no other change\); plan --all shows them/);

    const [behaviour] = stdout.split("Labels, annotations");
    expect(all.stdout.startsWith(behaviour)).to.equal(true);
    expect(all.stdout).to.include('~ metadata.labels["app.kubernetes.io/managed-by"]: Helm → groundwork');
    const paths = JSON.parse(json.stdout).changes.flatMap(({ fields }) => fields.map(({ path }) => path));
    expect(paths).to.include('metadata.labels["app.kubernetes.io/managed-by"]');
  });

  it("keeps identity, keys and certificates, with no failed call", async () => {
    const { result, failures } = await withTraffic(virtual, () => succeed("reconcile"));
    expect(failures).to.deep.equal([]);
    expectKept(result.exports, chart);
    await expectClustersMatch(virtual, result.exports);
    await expectReadable(virtual, 3);
  });

  it("leaves no field, mark or subject of the former manager", async () => {
    const objects = [
      ...(await runtime.list("Deployment", { namespace: "garden" })),
      ...(await runtime.list("Service", { namespace: "garden" })),
      ...(await runtime.list("PodDisruptionBudget", { namespace: "garden" })),
      await garden.get("ClusterRoleBinding", "gardener.cloud:system:scheduler"),
      await garden.get("Service", "garden/gardener-apiserver"),
    ];
    for (const object of objects) {
      expect(JSON.stringify(object), object.metadata.name).not.to.match(
        /helm|heritage|"release"|FROM_THE_CHART|former-scheduler/i,
      );
    }
    expect(objects.at(-1).spec.selector).to.equal(undefined);
    expect(await writesDuring(() => succeed("reconcile"))).to.deep.equal([]);
  });

  it("cannot be destroyed by a later helm uninstall", async () => {
    for (const cluster of [runtime, garden]) {
      const outcome = await helm(cluster, ["uninstall", "gardener", "-n", "garden"]).catch((error) => error);
      expect(String(outcome.stderr ?? outcome.message)).to.include("not found");
    }
    await expectServing(virtual);
  });

  it("renews certificates whose CA has no key by rotating to a CA of its own", async () => {
    const rotate = () => succeed("reconcile", { certificateRotation: { id: "first" } });
    const { result, failures } = await withTraffic(virtual, rotate);
    expect(failures).to.deep.equal([]);
    expect(rotatedIn(result.exports)).to.have.members(PAIRS.filter((name) => !name.includes("ControllerManager")));
    expect(result.exports.gardenerAPIServerCA.key).to.include("PRIVATE KEY");
    await expectClustersMatch(virtual, result.exports);
  });
});

describe("adopting applied manifests with what the 2022 executor left, in a single cluster", () => {
  const { succeed } = runner(single, { version });
  const caKey = "garden/landscaper-controlplane-apiserver-ca-key";
  const withoutClient = api({ etcd: { caBundle: null, clientCert: null, clientKey: null } });
  let chart;

  it("takes the CA's key and the etcd client pair from where they were kept (D19)", async () => {
    await reset();
    const edit = ({ kind, metadata }) => {
      if (kind === "ValidatingWebhookConfiguration") metadata.name = "validate-namespace-deletion";
    };
    chart = await installChart(single, { encrypt: false, edit });
    await runtime.putSecret(caKey, { "ca.key": chart.apiServer.ca.key });
    await store.put(shootStates(3));

    const { result, failures } = await withTraffic(single, () => succeed("reconcile", withoutClient));
    expect(failures).to.deep.equal([]);
    expectKept(result.exports, chart);
    expect(result.exports.gardenerAPIServerCA.key.trim()).to.equal(chart.apiServer.ca.key.trim());
    expect(result.stderr).to.include("stored in plain text").and.include("the running scheduler's is SameRegion");
    expect((await runtime.secretData("garden/gardener-apiserver-cert"))["etcd-client.key"]).to.equal(etcd.clientKey);
    expect(await runtime.get("Secret", caKey)).to.equal(undefined);
    expect(await runtime.get("ValidatingWebhookConfiguration", "validate-namespace-deletion")).to.equal(undefined);
    expect(JSON.stringify(await runtime.get("Deployment", "garden/gardener-apiserver"))).not.to.include("heritage");
  });

  it("turns encryption on in two runs", async () => {
    const imports = { ...withoutClient, encryptionKeyRotation: { id: "on" } };
    const [writer, key] = keysIn((await succeed("reconcile", imports)).exports);
    expect([writer, await keyNamesOf()]).to.deep.equal(["identity", ["identity"]]);
    await succeed("reconcile", imports);
    expect(await keyNamesOf()).to.deep.equal([key.name]);
    await expectReadable(single, 3);
  });
});
