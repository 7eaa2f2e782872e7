import { expect } from "chai";
import { gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { controlPlane, hasRealApi, landscapeDescriptor, resetLandscape } from "../../bed/gardenlet/index.ts";
import { eventually, groundwork, runtime as garden, succeed, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { configMap, expectRefusal, namespace, projectOf } from "./contents.ts";

const KEEP = "namespace.gardener.cloud/keep-after-project-deletion";
const UID = "namespace.gardener.cloud/project";
const SKIP = "project.gardener.cloud/skip-stale-check";
const NAME = "project.gardener.cloud/name";

// These stay listed, so that no removal is most of the contents.
const others = ["a", "b", "c"].map((name) => configMap(name));
const input = (objects) => ({
  imports: gardenerImports(topologies[0], { gardenContents: { objects: [...others, ...objects] } }),
  descriptor: landscapeDescriptor(),
});
const whole = (...objects) => succeed("reconcile", input(objects));
const apply = (...objects) => succeed(["reconcile", "--only=contents"], input(objects));
const metadataOf = async (name) => (await garden.get("Namespace", name)).metadata;
const addUsersSecret = (name) => garden.putSecret(`${name}/users`, { key: "only-here" });

async function expectQuiet(run) {
  expect(await writesDuring(run)).to.deep.equal([]);
}

/** With the Project gone and no owner left, nothing can delete the namespace later. */
async function expectReleased(project, name = `garden-${project}`) {
  expect(await garden.get("Project", project)).to.equal(undefined);
  const metadata = await metadataOf(name);
  expect(metadata).to.not.have.any.keys("deletionTimestamp", "ownerReferences");
  expect(metadata.labels).to.not.have.property(NAME);
  expect(await garden.secretData(`${name}/users`)).to.deep.equal({ key: "only-here" });
}

/** Release 0.2.0 applied a Namespace whole, with these labels and the marks of the part that ran last. */
async function applyAsFormerRelease(name, part, labels) {
  const { annotations } = (await garden.get(...part)).metadata;
  const marks = Object.entries(annotations).filter(([key]) => key.startsWith("groundwork/"));
  const gone = (keys) => Object.fromEntries(keys.map((key) => [key, null]));
  const removal = { labels: gone(["app", NAME, "gardener.cloud/role"]), annotations: gone([SKIP, KEEP]) };
  await garden.patch("Namespace", name, { metadata: removal });
  const metadata = {
    labels: { "app.kubernetes.io/managed-by": "groundwork", ...labels },
    annotations: Object.fromEntries(marks),
  };
  await garden.apply(namespace(name, metadata), { manager: "groundwork" });
}
const CONTENTS = ["ConfigMap", "default/a"];
const CONTROL_PLANE = ["Deployment", "garden/gardener-apiserver"];
const labelsOf = (project) => ({ "gardener.cloud/role": "project", [NAME]: project });

describe(`Projects and their namespaces in a single cluster, with ${controlPlane}`, () => {
  before(async () => {
    await resetLandscape();
    await whole();
    await addUsersSecret("garden");
  });

  describe("the namespace garden", () => {
    const project = projectOf("garden", "garden");
    const listed = namespace("garden", { labels: { team: "core" }, annotations: { [KEEP]: "false" } });

    it("is shared with the control plane in quiet runs", async () => {
      const { stderr } = await whole(project, listed);
      expect(stderr).to.include('is set to "true", because the Namespace could otherwise be deleted');
      await expectQuiet(() => whole(project, listed));
      const { labels, annotations } = await metadataOf("garden");
      expect(labels).to.include({ app: "gardener", team: "core", ...labelsOf("garden") });
      expect(annotations).to.include({ [KEEP]: "true", [SKIP]: "true" });
    });

    it("loses a label that the imports drop", async () => {
      await apply(project, namespace("garden"));
      expect((await metadataOf("garden")).labels)
        .to.include({ app: "gardener" })
        .and.not.have.property("team");
    });

    it("stays when its Project is dropped", async () => {
      await whole(listed);
      await expectReleased("garden", "garden");
      await expectQuiet(() => whole(listed));
    });

    it("need not be listed for its Project, and stays under delete", async () => {
      await apply(project);
      expect((await metadataOf("garden")).ownerReferences[0]).to.include({ kind: "Project", name: "garden" });
      await expectQuiet(() => whole(project));
      await succeed(["delete", "--only=contents"], input([project]));
      await expectReleased("garden", "garden");
    });

    it("stays when 0.2.0 has stripped its labels, and the next run drops the Project", async () => {
      await apply(project, listed);
      await applyAsFormerRelease("garden", CONTROL_PLANE, { app: "gardener" });
      await whole();
      await expectReleased("garden", "garden");
    });

    it("comes to rest after 0.2.0 has left it with the mark of the contents", async () => {
      await apply(project, listed);
      await applyAsFormerRelease("garden", CONTENTS, labelsOf("garden"));
      await whole(project, listed);
      await expectQuiet(() => whole(project, listed));
      expect((await metadataOf("garden")).labels).to.include({ app: "gardener", ...labelsOf("garden") });
      await whole();
      await expectReleased("garden", "garden");
    });
  });

  it("keep a Namespace that stays listed, goes in the same change, or went earlier", async () => {
    const names = ["stays", "same", "earlier"];
    const projects = names.map((name) => projectOf(name));
    const [stays, same, earlier] = names.map((name) => namespace(`garden-${name}`));
    // Gardener makes these namespaces, and so would delete them.
    await apply(...projects);
    await apply(...projects, stays, same, earlier);
    await apply(...projects, stays, same);
    for (const name of names) {
      await addUsersSecret(`garden-${name}`);
      await applyAsFormerRelease(`garden-${name}`, CONTENTS, labelsOf(name));
    }
    const plan = await groundwork(["plan", "--only=contents"], input([stays]));
    expect(plan.stdout).to.include("Namespace/garden-same: release it from Project/same");
    await apply(stays);
    for (const name of names) await expectReleased(name);
    await expectQuiet(() => apply(stays));
  });

  it("hand a listed Namespace on to another Project only once the first has gone", async () => {
    const listed = namespace("garden-team");
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { namespace: "garden-team", name: "cloud" } };
    await apply(projectOf("old", "garden-team"), listed, secret);
    const renamed = [projectOf("new", "garden-team"), listed, secret];
    await expectRefusal(() => groundwork(["reconcile", "--only=contents"], input(renamed)), "belongs to Project/old");
    await apply(listed, secret);
    await apply(...renamed);
    expect((await metadataOf("garden-team")).ownerReferences.map(({ name }) => name)).to.deep.equal(["new"]);
    expect(await garden.get("Project", "old")).to.equal(undefined);
    await apply();
  });

  it("take an unlisted namespace along only if it is empty, or the loss is confirmed", async () => {
    await apply(projectOf("empty"), projectOf("used"));
    await addUsersSecret("garden-used");
    await apply(projectOf("used"));
    const attempt = (command) => () => groundwork([command, "--only=contents"], input([]));
    await expectRefusal(attempt("delete"), "Project/used", "Secret/garden-used/users");
    const confirm = await expectRefusal(attempt("reconcile"), "Project/used", "Secret/garden-used/users");
    await succeed(["reconcile", "--only=contents", confirm], input([]));
    for (const name of ["garden-empty", "garden-used"]) {
      await eventually(async () => (await garden.get("Namespace", name)) === undefined);
    }
  });

  it("drop the identities of the garden in which they were printed", async () => {
    const uid = "0b0e5a52-0000-4000-8000-000000000000";
    const owner = { apiVersion: "core.gardener.cloud/v1beta1", kind: "Project", name: "moved", uid, controller: true };
    const createdBy = { apiGroup: "rbac.authorization.k8s.io", kind: "User", name: "someone-there" };
    const project = merged(projectOf("moved"), { metadata: { uid }, spec: { createdBy } });
    const printed = namespace("garden-moved", {
      labels: labelsOf("moved"),
      annotations: { [UID]: uid, "namespace.gardener.cloud/created-by-project-controller": "true" },
      ownerReferences: [owner],
    });
    await apply(project, printed);
    const { uid: here } = (await garden.get("Project", "moved")).metadata;
    const { annotations, ownerReferences } = await metadataOf("garden-moved");
    expect(ownerReferences.map((one) => one.uid)).to.deep.equal([here]);
    expect(annotations).to.include({ [UID]: here });
    await expectQuiet(() => apply(project, printed));
    await apply(merged(project, { spec: { purpose: "changed" } }), printed);
    await apply();
  });

  it("exempt every listed Project from deletion when idle, unless its Namespace says otherwise", async () => {
    const unnamed = { ...projectOf("unnamed"), spec: { description: "Gardener names its namespace" } };
    const optedOut = namespace("garden-opted", { annotations: { [SKIP]: "false" } });
    const objects = [projectOf("named"), unnamed, projectOf("opted"), optedOut];
    await apply(...objects);
    const generated = (await garden.get("Project", "unnamed")).spec.namespace;
    for (const name of ["garden-named", generated]) {
      expect((await metadataOf(name)).annotations, name).to.include({ [SKIP]: "true" });
    }
    expect((await metadataOf("garden-opted")).annotations).to.include({ [SKIP]: "false" });
    await expectQuiet(() => apply(...objects));
    await apply();
  });

  it("leave a Project the members and description that the imports do not mention", async function () {
    // The stand-in API server knows only one field manager. contents-fields.test.ts has the same for other kinds.
    if (!hasRealApi) return this.skip();
    const members = [{ apiGroup: "rbac.authorization.k8s.io", kind: "User", name: "ada", role: "admin" }];
    const project = projectOf("theirs");
    const specOf = async () => (await garden.get("Project", "theirs")).spec;
    await garden.create(merged(project, { spec: { members, description: "by hand", purpose: "shared" } }));
    await apply(merged(project, { spec: { purpose: "shared" } }));
    expect((await specOf()).members.map(({ name }) => name)).to.deep.equal(["ada", "owner"]);
    expect(await specOf()).to.include({ description: "by hand", purpose: "shared" });

    const spec = { members: [...members, { ...members[0], name: "bob" }], description: "edited" };
    await garden.patch("Project", "theirs", { spec }, { manager: "kubectl-edit" });
    const bare = { ...project, spec: {} };
    await apply(bare);
    expect((await specOf()).members.map(({ name }) => name)).to.deep.equal(["ada", "bob", "owner"]);
    expect(await specOf())
      .to.include({ description: "edited", namespace: "garden-theirs" })
      .and.not.have.property("purpose");
    await expectQuiet(() => apply(bare));
  });
});
