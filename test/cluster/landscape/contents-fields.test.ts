import { expect } from "chai";
import { controlPlane, parts, resetLandscape } from "../../bed/gardenlet/index.ts";
import { eventually, garden, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { configMap, expectRefusal, namespace } from "./contents.ts";

const keyed = {
  type: "array",
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": ["id"],
  items: { type: "object", required: ["id"], properties: { id: { type: "string" }, note: { type: "string" } } },
};
const spec = { type: "object", properties: { entries: keyed }, "x-kubernetes-preserve-unknown-fields": true };
const crd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.test" },
  spec: {
    group: "example.test",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
      },
    ],
  },
};
const widget = (name, given) => ({
  apiVersion: "example.test/v1",
  kind: "Widget",
  metadata: { namespace: "default", name },
  spec: given,
});

const others = ["a", "b", "c"].map((name) => configMap(name));
const more = (objects) => ({ gardenContents: { objects: [...others, ...objects] } });
const apply = (...objects) => parts.contents.succeed("reconcile", more([crd, ...objects]));
const byHand = { manager: "kubectl-edit" };

describe(`users' objects among the contents, with ${controlPlane}`, () => {
  before(async () => {
    await resetLandscape();
    await parts.controlPlane.succeed("reconcile");
    await apply();
  });

  it("keep what the imports do not mention, and lose what the imports drop", async () => {
    const entries = [{ id: "shared", note: "by hand" }, { id: "theirs" }];
    const live = async () => [
      (await garden.get("ConfigMap", "default/mixed")).data,
      (await garden.get("Widget", "default/mixed")).spec,
      (await garden.get("Namespace", "mixed")).metadata.labels.shared,
    ];
    await garden.create(configMap("mixed", { shared: "1", theirs: "2" }));
    await garden.apply(widget("mixed", { limits: { shared: 1 }, theirs: 2 }), { manager: "kubectl" });
    await garden.namespace("mixed", { shared: "1" });
    await apply(
      configMap("mixed", { shared: "1" }),
      widget("mixed", { limits: { shared: 1 }, entries: [{ id: "shared" }] }),
      namespace("mixed", { labels: { shared: "1" } }),
    );
    expect(await live()).to.deep.equal([
      { shared: "1", theirs: "2" },
      { limits: { shared: 1 }, theirs: 2, entries: [{ id: "shared" }] },
      "1",
    ]);

    await garden.patch("ConfigMap", "default/mixed", { data: { later: "3" } }, byHand);
    await garden.patch("Widget", "default/mixed", { spec: { entries } }, byHand);
    const fewer = [configMap("mixed", { ours: "4" }), widget("mixed", { ours: 4 }), namespace("mixed")];
    await apply(...fewer);
    expect(await live()).to.deep.equal([
      { theirs: "2", later: "3", ours: "4" },
      { theirs: 2, ours: 4, entries: [{ id: "theirs" }] },
      undefined,
    ]);
    expect(await writesDuring(() => apply(...fewer))).to.deep.equal([]);

    await garden.patch("ConfigMap", "default/mixed", { data: { ours: "edited" } }, byHand);
    await apply(...fewer);
    expect((await live())[0]).to.deep.equal({ theirs: "2", later: "3", ours: "4" });

    const confirm = await expectRefusal(() => parts.contents.attempt("reconcile", more([crd])), "later, theirs");
    await parts.contents.succeed(["reconcile", confirm], more([crd]));
  });

  it("are not replaced while they hold someone else's data", async () => {
    const frozen = (data) => ({ ...configMap("frozen", data), immutable: true });
    const { metadata } = await garden.create(frozen({ shared: "1", theirs: "2" }));
    await apply(frozen({ shared: "1" }));
    const changed = more([crd, frozen({ shared: "changed" })]);
    await expectRefusal(() => parts.contents.attempt("reconcile", changed), "immutable field data");
    expect((await garden.get("ConfigMap", "default/frozen")).metadata.uid).to.equal(metadata.uid);
    await garden.delete("ConfigMap", "default/frozen");
  });

  it("drop the owners that they had in another cluster", async () => {
    const uid = "0b0e5a52-0000-4000-8000-000000000000";
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "a", uid }];
    await apply(merged(configMap("printed"), { metadata: { ownerReferences } }));
    expect((await garden.get("ConfigMap", "default/printed")).metadata).to.not.have.property("ownerReferences");
  });

  it("take no dependent of someone else along", async () => {
    await apply(configMap("owner"));
    const { uid } = (await garden.get("ConfigMap", "default/owner")).metadata;
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid }];
    await garden.putSecret("default/dependent", { key: "only-here" }, { ownerReferences });
    await expectRefusal(() => parts.contents.attempt("reconcile", more([crd])), "Secret/default/dependent");
    await garden.delete("Secret", "default/dependent");
    await apply();
  });

  it("keep a CRD while the imports list an object of its kind", async () => {
    const listed = widget("listed", {});
    await apply(listed);
    await expectRefusal(() => parts.contents.attempt("reconcile", more([listed])), "used by Widget/default/listed");
    await apply();
  });

  it("keep a CRD while someone has an object of its kind, unless that loss is confirmed", async () => {
    await garden.create(widget("theirs", {}));
    const attempt = (command) => () => parts.contents.attempt(command, more([]));
    await expectRefusal(attempt(["delete", "--force"]), "Widget/default/theirs");
    const confirm = await expectRefusal(attempt("reconcile"), "widgets.example.test", "Widget/default/theirs");
    await parts.contents.succeed(["reconcile", confirm], more([]));
    await eventually(async () => (await garden.get(crd.kind, crd.metadata.name)) === undefined);
  });
});
