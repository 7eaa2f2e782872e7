import { expect } from "chai";
import { loadAll } from "js-yaml";
import { extensionOf, gardenChart, programOf, runtimeChart } from "../../bed/admission/charts.ts";
import { hasRegistry, LOGIN, registryCa, startRegistry } from "../../bed/admission/registry.ts";
import { startPrograms } from "../../bed/admission/stand-in.ts";
import { seed } from "../../bed/gardener/landscape.ts";
import { controlPlane, parts, resetLandscape } from "../../bed/gardenlet/index.ts";
import { hasHelm } from "../../bed/helm.ts";
import { eventually, garden, recordWrites, runtime, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";

const canRun = hasHelm && hasRegistry;
const ONLY = "--only=admission";
const WEBHOOKS = "ValidatingWebhookConfiguration";
const GREETING = "a-secret-greeting";

const secretOf = (name, stringData, labels) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace: "garden", name, labels },
  stringData,
});
const chartFiles = {
  "origin.example.test/charts/runtime:v1": runtimeChart().toString("base64"),
  "origin.example.test/charts/garden:v1": gardenChart().toString("base64"),
};
const podOf = async (name) => (await runtime.get("Deployment", `garden/${programOf(name)}`)).spec.template.spec;

describe(`the part admission, with ${controlPlane} and a stand-in program${canRun ? "" : " (needs Helm and docker-registry)"}`, function () {
  this.bail(true);
  let registry, stopPrograms;

  const extension = (name, more) =>
    extensionOf(name, {
      runtime: "origin.example.test/charts/runtime:v1",
      garden: "origin.example.test/charts/garden:v1",
      pullSecretRef: { name: "login" },
      caBundleSecretRef: { name: "registry-ca" },
      values: { greeting: "{{ .resources.words.data.greeting }}" },
      resources: [{ name: "words", resourceRef: { apiVersion: "v1", kind: "Secret", name: "words" } }],
      ...more,
    });
  const importsOf = (extensions, { login, ca = registryCa.crt, admission } = {}) => ({
    registryOverrides: { "origin.example.test": registry.host },
    gardenContents: {
      admission,
      objects: [
        secretOf("login", { ".dockerconfigjson": registry.dockerConfig(login) }),
        secretOf("registry-ca", { "bundle.crt": ca }),
        {
          ...secretOf("words", undefined, { "gardener.cloud/role": "resource-reference" }),
          data: { greeting: btoa(GREETING) },
        },
        ...extensions,
      ],
    },
  });
  const both = (options) => importsOf([extension("one"), extension("two")], options);
  const onlyOne = () => importsOf([extension("one")], { admission: { chartFiles } });
  const { attempt, succeed } = parts.controlPlane;

  async function expectRefusal(args, imports, pattern, options) {
    const writes = await writesDuring(async () => {
      const { code, stdout, stderr } = await attempt(args, imports, options);
      expect(code, stderr).to.be.oneOf([1, 2]);
      expect(stderr).to.match(pattern);
      expect(stdout + stderr)
        .to.not.include(LOGIN.password)
        .and.not.include(GREETING);
    });
    expect(writes).to.deep.equal([]);
  }

  async function expectGone(name) {
    const program = programOf(name);
    for (const [cluster, kind, key] of [
      [garden, WEBHOOKS, program],
      [garden, "ClusterRoleBinding", program],
      [garden, "Namespace", `extension-${name}`],
      [garden, "ServiceAccount", `kube-system/extension-admission-${name}`],
      [runtime, "Deployment", `garden/${program}`],
      [runtime, "Secret", `garden/ca-${program}`],
      [runtime, "Secret", `garden/extension-admission-${name}-access`],
      [runtime, "Lease", `garden/${program}-leader`],
    ]) {
      expect(await cluster.get(kind, key), `${kind}/${key}`).to.equal(undefined);
    }
  }

  before(async function () {
    if (!canRun) this.skip();
    await resetLandscape();
    registry = await startRegistry();
    await registry.push("charts/runtime", "v1", runtimeChart());
    await registry.push("charts/garden", "v1", gardenChart());
    stopPrograms = startPrograms(garden);
  });
  after(() => Promise.all([registry?.stop(), stopPrograms?.()]));

  it("stops a first install before the control plane's first write, if a chart cannot be had", async () => {
    const taken = "{ apiVersion: v1, kind: Secret, metadata: { namespace: garden, name: login } }";
    await registry.push("charts/garden", "taken", gardenChart({ taken }));
    await registry.push("charts/garden", "failing", gardenChart({ failing: "{{ fail .Values.greeting }}" }));
    const withGarden = (tag) => importsOf([extension("one", { garden: `origin.example.test/charts/garden:${tag}` })]);
    const wrong = { login: { ...LOGIN, password: `${LOGIN.password}!` } };
    await expectRefusal("reconcile", both(wrong), /objects\[3\].*runtimeCluster.*answers 401/);
    await expectRefusal("reconcile", withGarden("failing"), /cannot be rendered: .*\*\*\*/);
    await expectRefusal(
      "reconcile",
      withGarden("taken"),
      /renders Secret\/garden\/login, which is also in the contents/,
    );
    await expectRefusal("reconcile", both(), /helm is not on PATH/, { env: { PATH: "/nowhere" } });
  });

  it("registers the webhooks before the contents are written", async () => {
    await succeed("reconcile", both());
    const pod = await podOf("one");
    expect(pod.containers[0].image).to.equal(`${registry.host}/admission:v1`);
    expect(pod.containers[0].args).to.include.members([`--greeting=${GREETING}`, "--virtual=true"]);
    expect(pod.containers[0].env[0].name).to.equal("GARDEN_KUBECONFIG");
    expect((await runtime.get("Deployment", "garden/admission-one")).spec.replicas).to.equal(2);
    expect(await runtime.get("ConfigMap", "garden/hook")).to.equal(undefined);
    const revisionOf = async (kind, key) => Number((await garden.get(kind, key)).metadata.resourceVersion);
    expect(await revisionOf(WEBHOOKS, "admission-one")).to.be.below(await revisionOf("Secret", "garden/words"));
  });

  it("needs no registry afterwards, and shows no secret value", async () => {
    await registry.stop();
    expect(await writesDuring(() => succeed("reconcile", both()))).to.deep.equal([]);
    expect((await succeed(["status", ONLY], both())).stdout).to.include("the webhooks of one are registered");
    const { stdout } = await succeed(["render", ONLY], both());
    expect(stdout).to.include("--greeting=***").and.not.include(GREETING);
    expect(loadAll(stdout).filter(({ kind }) => kind === "Deployment")).to.have.length(2);
  });

  it("repairs drift, and a webhook that has lost the program's CA", async () => {
    await runtime.patch("Deployment", "garden/admission-one", { spec: { replicas: 5 } }, { manager: "kubectl-edit" });
    const { webhooks } = await garden.get(WEBHOOKS, "admission-one");
    const stale = merged(webhooks[0], { clientConfig: { caBundle: btoa(registryCa.crt) } });
    await garden.patch(WEBHOOKS, "admission-one", { webhooks: [stale] });
    const { code, stdout } = await attempt(["status", ONLY], both());
    expect(code).to.equal(3);
    expect(stdout).to.include("does not have the program's CA yet");
    await succeed(["reconcile", ONLY], both());
    expect((await runtime.get("Deployment", "garden/admission-one")).spec.replicas).to.equal(2);
    expect((await garden.get(WEBHOOKS, "admission-one")).webhooks).to.deep.equal(webhooks);
  });

  it("refuses swapped charts, no replicas, a dropped chart and a dropped Secret", async () => {
    const changed = (more) => importsOf([extension("one", more), extension("two")]);
    const withoutWords = both();
    withoutWords.gardenContents.objects.splice(2, 1);
    await expectRefusal("reconcile", withoutWords, /needs Secret\/garden\/words, which the imports no longer list/);
    const swapped = { runtime: "origin.example.test/charts/garden:v1", garden: undefined };
    await expectRefusal(["plan", ONLY], changed({ values: { replicaCount: 0 } }), /of one renders no pod/);
    const values = { gardener: { virtualCluster: { serviceAccount: { name: "a", namespace: "b" } } } };
    await expectRefusal(["plan", ONLY], changed({ ...swapped, values }), /of one renders no pod/);
    await expectRefusal(
      ["reconcile", ONLY],
      changed({ garden: undefined }),
      /has lost the chart of its virtualCluster/,
    );
  });

  it("diagnoses a missing Deployment, and repairs it, also without its state", async () => {
    await runtime.delete("Deployment", "garden/admission-one");
    await garden.delete("Secret", "garden/groundwork-admission");
    const { stdout } = await attempt(["diagnose", "--output=json"], both());
    expect(JSON.parse(stdout).cause).to.include({ link: "webhooks", subject: "admission of one" });
    await expectRefusal(["delete", ONLY], both(), /these imports lead to no inventory/);
    await succeed(["reconcile", ONLY], both({ admission: { chartFiles } }));
    expect((await podOf("one")).containers).to.have.length(1);
  });

  it("keeps the admission of an Extension that is in use", async () => {
    await garden.create(merged(seed, { spec: { extensions: [{ type: "two" }] } }));
    await expectRefusal("reconcile", onlyOne(), /The Extension two is still used by Seed\//);
    await expectRefusal(["delete", ONLY], both(), /The Extension two is still used by Seed\//);
    await garden.delete("Seed", seed.metadata.name);
    await eventually(async () => !(await garden.get("Seed", seed.metadata.name)));
  });

  it("removes a dropped admission: first its right to register, then its webhooks, then its pods", async () => {
    await succeed(["reconcile", ONLY], onlyOne());
    expect(await garden.get(WEBHOOKS, "admission-two"), "while it is registered").to.not.equal(undefined);
    const writes = await recordWrites();
    await succeed("reconcile", onlyOne());
    const deleted = (await writes()).filter(({ verb, name }) => verb === "delete" && name.includes("admission-two"));
    const order = ["clusterrolebindings", "validatingwebhookconfigurations", "deployments"];
    expect(deleted.slice(0, 3).map(({ resource }) => resource)).to.deep.equal(order);
    await expectGone("two");
    expect(await garden.get(WEBHOOKS, "admission-one")).to.not.equal(undefined);
    expect(await runtime.get("Secret", "garden/ca-admission-one")).to.not.equal(undefined);
  });

  it("asks before it removes the last one, and then waits for a choice", async () => {
    const off = both({ admission: { enabled: false } });
    const { stderr } = await attempt("reconcile", off);
    await succeed(["reconcile", `--confirm=${/loss-\w+/.exec(stderr)[0]}`], off);
    await expectGone("one");
    expect((await succeed(["reconcile", ONLY], both())).stderr).to.include("admission.enabled: is not set");
    expect(await runtime.get("Deployment", "garden/admission-one")).to.equal(undefined);
  });

  it("installs once it is turned on again, and delete leaves nothing", async () => {
    const imports = both({ admission: { enabled: true, chartFiles } });
    await succeed(["reconcile", ONLY], imports);
    expect(await garden.get(WEBHOOKS, "admission-two")).to.not.equal(undefined);
    await succeed(["delete", ONLY], imports);
    for (const name of ["one", "two"]) await expectGone(name);
    expect(await garden.get("Secret", "garden/groundwork-admission")).to.equal(undefined);
  });
});
