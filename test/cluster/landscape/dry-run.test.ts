import { expect } from "chai";
import { controlPlane, parts, resetLandscape } from "../../bed/gardenlet/index.ts";
import { eventually, garden, writesDuring } from "../../bed/index.ts";
import { targetFor } from "../../bed/kubeconfig.ts";
import { merged } from "../../bed/merged.ts";
import { grant } from "../../bed/rbac.ts";
import { library, rejection } from "../library/library.ts";
import { configMap, crdOf, expectRefusal, namespace } from "./contents.ts";

const others = ["a", "b", "c", "d", "e", "f"].map((name) => configMap(name));
const more = (objects) => ({ gardenContents: { objects: [...others, ...objects] } });
const operation = (objects, gardenCluster = garden.target) =>
  library.newOperation({ imports: { gardenCluster, ...more(objects) } });
const apply = (...objects) => operation(objects).reconcile();
const plan = (...objects) => operation(objects).plan();
const refusal = async (...objects) => (await rejection(plan(...objects))).message;
const notTried = ({ dryRun }) => dryRun.notTried.map(({ ref, reason }) => `${ref.name}: ${reason}`);

const service = (name, spec) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { namespace: "default", name },
  spec: { ports: [{ name: "web", port: 80 }], ...spec },
});
const inNamespace = (object, name) => merged(object, { metadata: { namespace: name } });

describe(`the dry run, with ${controlPlane}`, () => {
  before(async () => {
    await resetLandscape();
    await parts.controlPlane.succeed("reconcile");
    const apiVersion = "admissionregistration.k8s.io/v1";
    const metadata = { name: "no-bananas" };
    const rule = { apiGroups: [""], apiVersions: ["v1"], operations: ["*"], resources: ["configmaps"] };
    const validations = [
      { expression: "object == null || !has(object.data) || !('banana' in object.data)", message: "no bananas" },
      { expression: "object != null || oldObject.metadata.name != 'guarded'", message: "it is guarded" },
    ].map((validation) => ({ ...validation, reason: "Forbidden" }));
    const spec = { matchConstraints: { resourceRules: [rule] }, validations };
    await garden.apply({ apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec });
    const binding = { policyName: metadata.name, validationActions: ["Deny"] };
    await garden.apply({ apiVersion, kind: "ValidatingAdmissionPolicyBinding", metadata, spec: binding });
    const probe = ["POST", "/api/v1/namespaces/default/configmaps?dryRun=All", configMap("probe", { banana: "1" })];
    await eventually(async () => (await garden.raw(...probe)).status === 403);
    await apply();
  });

  it("makes plan and reconcile name every change that the server would refuse, before the first write", async () => {
    const objects = [
      configMap("fine"),
      { ...configMap("typo"), dtaa: {} },
      service("port", { ports: [{ port: 70000 }] }),
      service("number", { externalName: 1.3 }),
      configMap("fruit", { banana: "1" }),
      inNamespace(configMap("lost"), "nowhere"),
    ];
    for (const command of ["plan", "reconcile"]) {
      const attempt = async () => {
        const result = await parts.contents.attempt(command, more(objects));
        expect(result.stderr).to.not.match(/Check the permissions|default\/fine/);
        return result;
      };
      await expectRefusal(
        attempt,
        "ConfigMap/default/typo cannot be created, because the API server refuses it",
        ".dtaa: field not declared in schema",
        "must be between 1 and 65535",
        "Put the value in quotes",
        "ConfigMap/default/fruit cannot be created, because admission refuses it",
        'namespaces "nowhere" not found. Correct the namespace',
      );
    }
  });

  it("stores nothing, and says what it has tried", async () => {
    await apply(configMap("going"), configMap("edited"));
    const objects = [configMap("edited", { a: "2" }), namespace("new"), inNamespace(configMap("inside"), "new")];
    let result;
    const writes = await writesDuring(async () => (result = await parts.contents.attempt("plan", more(objects))));
    expect(writes).to.deep.equal([]);
    expect(result.stdout)
      .to.include("The API server has accepted the change of 3 objects.")
      .and.include("depends on Namespace/new, which the run creates first: ConfigMap/new/inside");
    expect(await garden.get("ConfigMap", "default/going")).to.not.equal(undefined);
    expect((await garden.get("ConfigMap", "default/edited")).data).to.deep.equal({ a: "1" });
  });

  it("validates an object whose namespace the run creates", async () => {
    const broken = inNamespace(service("port", { ports: [{ port: 70000 }] }), "new");
    expect(await refusal(namespace("new"), broken)).to.match(/Service\/new\/port cannot be created.*65535/);
  });

  it("works with read rights alone, and says that it has tried nothing", async () => {
    await grant(garden, "reviewer", [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list"] }]);
    const reviewer = targetFor(await garden.kubeconfigFor("reviewer"));
    const result = await operation([configMap("fruit", { banana: "1" }), configMap("edited")], reviewer).plan();
    expect(result.dryRun.tried).to.equal(0);
    expect(notTried(result)).to.have.members(
      ["fruit", "going"].map((name) => `${name}: the kubeconfig's user may not make the change`),
    );
  });

  it("finds an immutable field that no table lists, and a deletion that admission forbids", async () => {
    const storage = (provisioner) => ({
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: "fast" },
      provisioner,
    });
    await apply(storage("example.test/one"), configMap("guarded"));
    expect(await refusal(storage("example.test/two")))
      .to.match(/StorageClass\/fast cannot be changed.*provisioner/)
      .and.match(/ConfigMap\/default\/guarded cannot be deleted.*it is guarded/);
    await garden.delete("ValidatingAdmissionPolicyBinding", "no-bananas");
    await eventually(() => apply().catch(() => undefined));
  });

  it("tries the removal of a field that another manager shares", async () => {
    await garden.create(service("shared"));
    await apply(service("shared"));
    const managers = async () => (await garden.get("Service", "default/shared")).metadata.managedFields;
    const before = await managers();
    const withoutPorts = service("shared", { ports: undefined, type: "ClusterIP" });
    expect(await refusal(withoutPorts)).to.include("spec.ports: Required value");

    // Without the right to update, only the real write can find that fault.
    const verbs = ["get", "list", "watch", "create", "patch", "delete"];
    await grant(garden, "patcher", [
      { apiGroups: ["*"], resources: ["*"], verbs },
      { apiGroups: ["*"], resources: ["secrets", "leases"], verbs: ["update"] },
    ]);
    const patcher = targetFor(await garden.kubeconfigFor("patcher"));
    const failure = await rejection(operation([withoutPorts], patcher).reconcile());
    expect(failure).to.include({ kind: "failed" });
    expect(await managers()).to.deep.equal(before);
    expect(await writesDuring(() => apply(service("shared")))).to.deep.equal([]);
  });

  it("doubts an objection only if an earlier write can remove it", async () => {
    const ports = [{ port: 80, nodePort: 30080 }];
    await apply(service("old", { type: "NodePort", ports }), configMap("other"));
    const renamed = [service("new", { type: "NodePort", ports }), configMap("other", { a: "2" })];
    expect(await refusal(...renamed)).to.match(/already allocated.*Remove the Service/);

    const twins = ["one", "two"].map((name) =>
      service(name, { type: "NodePort", ports: [{ port: 80, nodePort: 30081 }] }),
    );
    expect(notTried(await plan(...twins))).to.have.length(2);

    const apiVersion = "admissionregistration.k8s.io/v1";
    const metadata = { name: "team" };
    const rule = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["serviceaccounts"] };
    const spec = {
      paramKind: { apiVersion: "v1", kind: "ConfigMap" },
      matchConstraints: { resourceRules: [rule], objectSelector: { matchLabels: { checked: "yes" } } },
      validations: [{ expression: "object.metadata.name == params.data.allowed", message: "not allowed" }],
    };
    const paramRef = { namespace: "default", name: "params", parameterNotFoundAction: "Deny" };
    const policy = (allowed) => [
      configMap("params", { allowed }),
      { apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec },
      {
        apiVersion,
        kind: "ValidatingAdmissionPolicyBinding",
        metadata,
        spec: { policyName: "team", paramRef, validationActions: ["Deny"] },
      },
    ];
    const account = {
      apiVersion: "v1",
      kind: "ServiceAccount",
      metadata: { namespace: "default", name: "blue", labels: { checked: "yes" } },
    };
    await apply(...policy("red"));
    const denial = "with binding 'team' denied";
    const probe = ["POST", "/api/v1/namespaces/default/serviceaccounts?dryRun=All", account];
    await eventually(async () => (await garden.raw(...probe)).body.message?.includes(denial));
    expect(await refusal(...policy("red"), configMap("unrelated"), account)).to.include(denial);
    expect(notTried(await plan(...policy("blue"), account)).join()).to.include("depends on ConfigMap/default/params");

    const labelled = (strict) => [
      namespace("team", { labels: { strict } }),
      inNamespace(configMap("c", { strict }), "team"),
    ];
    await apply(...labelled("no"));
    expect(notTried(await plan(...labelled("yes"))).join()).to.include("depends on Namespace/team");
  });

  it("replaces a Secret whose type is set, and then dropped again, unless a finalizer holds it", async () => {
    const secret = { ...configMap("typed"), kind: "Secret", data: { username: "YQ==" } };
    for (const type of ["kubernetes.io/basic-auth", undefined]) await apply({ ...secret, type });
    expect((await garden.get("Secret", "default/typed")).type).to.equal("Opaque");

    const hold = (finalizers) => garden.patch("Secret", "default/typed", { metadata: { finalizers } });
    await hold(["example.test/in-use"]);
    const failure = await rejection(apply({ ...secret, type: "kubernetes.io/basic-auth" }));
    expect(failure.message).to.include("the finalizer example.test/in-use holds it");
    expect((await hold(null)).metadata).to.not.have.property("deletionTimestamp");
  });

  it("installs a CRD with its objects, whatever their group and kind are called", async () => {
    const size = { size: { type: "integer" } };
    const object = (apiVersion, kind, spec = { size: 1 }) => ({ apiVersion, kind, metadata: { name: "one" }, spec });
    const objects = [
      inNamespace(object("routes.k8s.io/v1", "Route"), "default"),
      inNamespace(object("dashboard.gardener.cloud/v1", "Project"), "default"),
      object("dashboard.gardener.cloud/v1", "Issuer"),
      crdOf("Route", "routes.k8s.io", { spec: size }),
      crdOf("Project", "dashboard.gardener.cloud", { spec: size }),
      crdOf("Issuer", "dashboard.gardener.cloud", { spec: size, scope: "Cluster" }),
    ];
    expect(notTried(await plan(...objects))).to.have.length(3);
    await apply(...objects);
    expect((await plan(...objects)).result).to.equal("no changes");

    const spec = { ...size, colour: { type: "string" } };
    const route = inNamespace(object("routes.k8s.io/v2", "Route", { colour: "red" }), "default");
    const crd = crdOf("Route", "routes.k8s.io", { spec, versions: ["v2"] });
    crd.spec.versions.push({ ...objects[3].spec.versions[0], served: false, storage: false });
    const later = objects.with(0, route).with(3, crd);
    expect((await plan(...later)).summary).to.include({ created: 0 });
    expect(await refusal(...objects.with(0, route))).to.include("not served. Use routes.k8s.io/v1.");
    await apply(...later);
    expect(await writesDuring(() => apply(...later))).to.deep.equal([]);
    expect((await garden.request("GET", "/apis/routes.k8s.io/v2/namespaces/default/routes/one")).spec).to.deep.equal({
      colour: "red",
    });
    await apply(...later.slice(3));
    await apply();
  });

  it("removes our dropped fields, and keeps those of others, when an object moves to another API version", async () => {
    const scaler = (apiVersion, spec) => ({
      apiVersion,
      kind: "HorizontalPodAutoscaler",
      metadata: { namespace: "default", name: "moving" },
      spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 5, ...spec },
    });
    await apply(scaler("autoscaling/v1", { targetCPUUtilizationPercentage: 33 }));
    const path = "/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers/moving";
    const headers = { "content-type": "application/merge-patch+json" };
    await garden.request("PATCH", `${path}?fieldManager=tuner`, { spec: { minReplicas: 3 } }, headers);

    await apply(scaler("autoscaling/v2"));
    const { spec } = await garden.request("GET", path);
    expect(spec.minReplicas).to.equal(3);
    expect(spec.metrics[0].resource.target.averageUtilization, "the server's default").to.equal(80);
  });

  it("prunes an object whose API version is no longer served", async () => {
    const crd = crdOf("Relic", "versions.test");
    await garden.installCrd(crd);
    await apply(inNamespace({ apiVersion: "versions.test/v1", kind: "Relic", metadata: { name: "old" } }, "default"));
    const [first] = crd.spec.versions;
    const versions = [
      { ...first, served: false },
      { ...first, name: "v2", storage: false },
    ];
    await garden.patch("CustomResourceDefinition", crd.metadata.name, { spec: { versions } });
    const status = async (path) => (await garden.raw("GET", `/apis/versions.test/${path}`)).status;
    const path = "v2/namespaces/default/relics/old";
    await eventually(
      async () => (await status("v1")) === 404 && (await status("v2")) === 200 && (await status(path)) === 200,
    );

    await apply();
    expect(await status(path)).to.equal(404);
  });

  it("asks the server for the scope of a kind, and for its versions", async () => {
    await garden.installCrd(crdOf("Gadget", "scope.test"));
    await garden.installCrd(crdOf("Planet", "scope.test", { scope: "Cluster" }));
    const object = (kind, apiVersion = "scope.test/v1") => ({ apiVersion, kind, metadata: { name: "one" } });
    expect(await refusal(object("Gadget"))).to.include("objects[6].metadata.namespace");
    const budget = inNamespace(object("PodDisruptionBudget", "policy/v1beta1"), "default");
    expect(await refusal(budget)).to.include("needs policy/v1beta1, which is not served. Use policy/v1.");

    const rival = merged(crdOf("Moon", "scope.test"), { spec: { names: { singular: "planet" } } });
    expect((await rejection(apply(rival))).message).to.include('one of its names: "planet" is already in use');

    await apply(inNamespace(object("Planet"), "default"));
    const { uid } = (await garden.get("Planet", "one")).metadata;
    expect(await writesDuring(() => apply(object("Planet")))).to.deep.equal([]);

    // Release 0.2.0 kept the namespace in the inventory.
    const key = "garden/groundwork-garden-contents";
    const stored = await garden.secretData(key);
    const inventory = stored["inventory.json"].replace('"kind":"Planet"', '"kind":"Planet","namespace":"default"');
    expect(inventory).to.not.equal(stored["inventory.json"]);
    await garden.patch("Secret", key, { stringData: { "inventory.json": inventory } });
    await apply(object("Planet"));
    expect((await garden.get("Planet", "one")).metadata.uid).to.equal(uid);
  });
});
