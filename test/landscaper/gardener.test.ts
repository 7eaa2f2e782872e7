import { expect } from "chai";
import { runningPods } from "../bed/gardener/installation.ts";
import { load } from "js-yaml";
import { gardenerDescriptor, gardenerImports, topologies } from "../bed/gardener/index.ts";
import { apiServices, expectServing, podNames } from "../bed/gardener/installation.ts";
import { controllerRegistration, internalDomain, seed } from "../bed/gardener/landscape.ts";
import { eventually, runtime, writesDuring } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { brisk, loadGardener } from "../node/bed/index.ts";
import { asDocumented } from "./documented.ts";
import { deletionObjects, Installation, RUN_TIMEOUT_MS } from "./installation.ts";
import { DEPLOYER_NAMESPACE, useLandscaper } from "./landscaper.ts";

const [single] = topologies;
/** What Landscaper's templates, Helm's, YAML or a pod's arguments could take for their own. */
const TEXT = '{{ fail "hunter2" }} <no value> $(HOME) (( x )) #: \\n\t\'ä😀\u2028\n---\n- null ';
const KEY = "PRIVATE KEY";

function values(groundwork, more = {}) {
  const { runtimeCluster, ...imports } = gardenerImports(single, merged(brisk, more));
  return { ...imports, groundwork };
}

describe("Gardener under Landscaper", function () {
  this.timeout(RUN_TIMEOUT_MS).bail(true);
  const installation = new Installation(useLandscaper(), "gardener", "landscape");
  const exported = async (name) => (await runtime.get("DataObject", `landscape/${name}`)).data;
  const dataObjects = async () => JSON.stringify((await installation.list("DataObject")).filter(isOfTheRun));
  const isOfTheRun = ({ metadata }) => metadata.labels?.["data.landscaper.gardener.cloud/context"] === "Exec.gardener";
  const deployersCopy = async () => {
    const secrets = await runtime.list("Secret", { namespace: DEPLOYER_NAMESPACE });
    return Object.values(secrets.find(({ metadata }) => metadata.name.endsWith("-export")).data)
      .map(atob)
      .join();
  };
  const succeed = (...given) => installation.succeed(values(...given));

  before(async () => {
    await loadGardener();
    await installation.prepare(gardenerDescriptor(), {
      // Under importDataMappings, Landscaper would run the text as a template before our blueprint sees it.
      dataObjects: { internalDomain: { ...internalDomain, stringCredentials: { token: TEXT } } },
      exports: ["gardenerIdentity", "gardenerAPIServerCA", "pending"],
    });
  });

  it("is installed, with the user's text as it was", async () => {
    await succeed({ deleteWithInstallation: true });
    await expectServing(single);
    expect(await runtime.secretData("garden/internal-domain-internal-example-test")).to.deep.equal({ token: TEXT });
  });

  it("gives the named exports, and leaves its keys in a DataObject and in the deployer's Secret", async () => {
    const { data } = await runtime.get("ConfigMap", "kube-system/cluster-identity");
    expect(await exported("gardeneridentity")).to.equal(data["cluster-identity"]);
    expect(await exported("pending")).to.deep.equal([]);
    expect(await dataObjects())
      .to.include("EncryptionConfiguration")
      .and.include(KEY);
    expect(await deployersCopy()).to.include(KEY);

    const { metadata } = await installation.item("container");
    const backup = load(asDocumented("kubectl -n landscape get secret", { "<deploy item>": metadata.name }));
    expect(backup.gardenerAPIServerCA).to.include({ key: (await exported("gardenerapiserverca")).key });
    expect(backup.gardenerAPIServerCA.key).to.include(KEY);
  });

  it("is left alone by a repeat, even one that drops the deletion import, and can export no keys", async () => {
    const { crt } = await exported("gardenerapiserverca");
    const pods = await podNames();
    const writes = await writesDuring(() => succeed({ exportsWithoutKeys: true }));
    // The Helm deployer uses the same Target.
    expect(writes.filter((write) => !write.includes("sh.helm.release"))).to.deep.equal([]);
    expect(await podNames()).to.deep.equal(pods);
    expect((await installation.item("helm")).spec.config.values).to.deep.equal({ hooks: [] });

    expect(await exported("gardenerapiserverca")).to.deep.equal({ crt, rotated: false });
    for (const text of [await dataObjects(), await deployersCopy()]) {
      expect(text).to.include("withoutKeys").and.not.include(KEY).and.not.include("EncryptionConfiguration");
    }
  });

  it("tells the cause and the remedy of a failure where the docs say", async () => {
    const deploymentConfiguration = {
      additionalVolumes: [{ name: "extra", secret: { secretName: "absent" } }],
      additionalVolumeMounts: [{ name: "extra", mountPath: "/extra" }],
    };
    const { phase, lastError } = await installation.reconcile(
      values({}, { gardenerScheduler: { deploymentConfiguration } }),
    );
    expect([phase, lastError]).to.deep.equal(["Failed", undefined]);
    const message = asDocumented("kubectl -n landscape get deployitem -o jsonpath");
    expect(message).to.match(/Deployment\/garden\/gardener-scheduler .*secret "absent" not found/);
    expect(message).to.include("Provide what the pod mounts").and.not.include("hunter2");
    expect(await runtime.get("DataObject", "landscape/gardeneridentity")).to.equal(undefined);
  });

  it("stays while a Seed exists, whatever the further flags", async () => {
    await succeed({ deleteWithInstallation: true, args: ["--force", "--allow-unknown-fields"] });
    for (const object of [controllerRegistration, seed]) await eventually(() => runtime.create(object));
    await installation.delete();
    await installation.until(() => {
      return expect(asDocumented("kubectl -n groundwork get pods")).to.match(/Seed\/first-seed\. Delete them first/);
    });
    expect((await installation.get()).status.phase).to.equal("Deleting");
    await expectServing(single);

    const [{ metadata, spec }] = await runtime.list("Job", { namespace: "groundwork" });
    expect(spec.template.spec.containers[0].args).to.include("--allow-unknown-fields").and.not.include("--force");
    const { "imports.json": imports } = await runtime.secretData(`groundwork/${metadata.name}`);
    expect(JSON.parse(imports).internalDomain.stringCredentials.token).to.equal(TEXT);
  });

  it("goes with its Installation once the Seed is gone, except for its keys and the deployer's copy", async () => {
    await runtime.delete("Seed", seed.metadata.name);
    await installation.gone();
    expect(await runtime.list("Deployment", { namespace: "garden" })).to.deep.equal([]);
    expect(await runningPods({ namespace: "garden" })).to.deep.equal([]);
    expect((await apiServices(runtime)).map(({ spec }) => spec.group)).to.deep.equal(["landscaper.gardener.cloud"]);
    expect(await deletionObjects()).to.deep.equal([]);
    expect(await runtime.get("Secret", "garden/gardener-apiserver-encryption-config")).not.to.equal(undefined);
    expect(await deployersCopy()).to.include(KEY);
  });
});
