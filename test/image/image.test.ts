import { chmodSync, chownSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load, loadAll } from "js-yaml";
import { extensionOf, runtimeChart } from "../bed/admission/charts.ts";
import { gardenerDescriptor, gardenerImports, topologies } from "../bed/gardener/index.ts";
import { apiServices, expectServing } from "../bed/gardener/installation.ts";
import { etcd, reset, runtime, temporaryFolder } from "../bed/index.ts";
import { projectRoot } from "../bed/layout.ts";
import { accountToken, applyExample, example } from "../cluster/running/examples.ts";
import { buildBase, buildah, filesOf, helmBase, runtimeBase, tryBuildah } from "./buildah.ts";

const IMAGE = "localhost/groundwork";
const [singleCluster, virtualGarden] = topologies;

/** A folder that the user owns, with these files. */
function folderOf(user, files = {}) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
    chmodSync(join(folder, name), 0o644);
  }
  chownSync(folder, user, user);
  return folder;
}

describe("the image", function () {
  this.timeout(600_000);
  let container, config, baseFiles;

  /** Runs the image's own entry point. No folder of the image is writable for its users. */
  async function run({ user, args = [], env = {}, volumes }) {
    const { code, stdout, stderr } = await tryBuildah(
      ...["run", "--isolation=chroot", ...(user ? [`--user=${user}`] : [])],
      ...Object.entries(env).map(([name, value]) => `--env=${name}=${value}`),
      ...volumes.map((volume) => `--volume=${volume}`),
      ...[container, "--", ...config.Entrypoint, ...args],
    );
    expect(code, stderr).to.equal(0);
    return stdout;
  }

  before(async () => {
    const [base, { image, cache }] = await Promise.all([runtimeBase(), buildBase()]);
    await buildah(
      ...["bud", "--isolation=chroot", "--pull-never", cache, `--tag=${IMAGE}`],
      ...[`--build-arg=BUILD_IMAGE=${image}`, `--build-arg=RUNTIME_IMAGE=${base}`],
      ...[`--build-arg=HELM_IMAGE=${await helmBase()}`, projectRoot],
    );
    config = JSON.parse(await buildah("inspect", "--type=image", IMAGE)).OCIv1.config;
    container = await buildah("from", "--pull-never", IMAGE);
    baseFiles = await filesOf(await buildah("from", "--pull-never", base));
  });

  it("adds only the bundle and Helm to its base, and runs as a numeric user that is not root", async () => {
    expect(await filesOf(container)).to.have.members([...baseFiles, "/groundwork.cjs", "/usr/local/bin/helm"]);
    expect(config.User).to.match(/^[1-9]\d*:[1-9]\d*$/);
    expect(config.Cmd ?? []).to.be.empty;
  });

  it("reconciles and deletes Gardener as uid 1000, with Landscaper's variables and mounted imports", async () => {
    await reset();
    const input = folderOf(1000, {
      "imports.json": gardenerImports(virtualGarden),
      "descriptor.json": gardenerDescriptor(),
    });
    const output = folderOf(1000);
    const paths = {
      IMPORTS_PATH: "/input/imports.json",
      COMPONENT_DESCRIPTOR_PATH: "/input/descriptor.json",
      EXPORTS_PATH: "/output/values",
    };
    const operate = (OPERATION) =>
      run({ user: "1000:3000", env: { OPERATION, ...paths }, volumes: [`${input}:/input:ro`, `${output}:/output`] });

    await operate("RECONCILE");
    await expectServing(virtualGarden);
    const { uid, mode } = statSync(join(output, "values"));
    expect([uid, mode & 0o777]).to.deep.equal([1000, 0o600]);
    expect(load(readFileSync(join(output, "values"), "utf8")).gardenerAPIServerCA.crt).to.include("BEGIN CERTIFICATE");

    await operate("DELETE");
    expect(await runtime.list("Deployment", { namespace: "garden" })).to.be.empty;
    expect(await apiServices(virtualGarden.cluster)).to.be.empty;
  });

  it("renders an admission chart, although no folder of the image can be written", async () => {
    const chartFiles = { "registry.example.test/runtime:v1": runtimeChart().toString("base64") };
    const objects = [extensionOf("one", { runtime: "registry.example.test/runtime:v1" })];
    const input = folderOf(1000, {
      "imports.json": gardenerImports(singleCluster, { gardenContents: { admission: { chartFiles }, objects } }),
      "descriptor.json": gardenerDescriptor(),
    });
    const files = ["--imports=/input/imports.json", "--component-descriptor=/input/descriptor.json"];
    const args = ["render", "--offline", "--only=admission", ...files];
    const output = await run({ user: "1000:3000", args, volumes: [`${input}:/input:ro`] });
    expect(loadAll(output).map(({ kind }) => kind)).to.include("Deployment");
  });

  it("does the example Job's work as its own user, with the example imports and the account's token", async () => {
    await reset();
    for (const file of ["runtime-rbac.yaml", "garden-rbac.yaml"]) await applyExample(runtime, file);
    const [job] = loadAll(example("job.yaml"));
    const imports = load(example("imports.yaml").replace("https://kubernetes.default.svc", runtime.server));
    imports.gardenerAPIServer.componentConfiguration.etcd = etcd;

    const user = Number.parseInt(config.User);
    const folders = {
      input: folderOf(user, { "imports.yaml": imports, "component-descriptor.yaml": gardenerDescriptor() }),
      output: folderOf(user),
    };
    const account = folderOf(user, { token: await accountToken(runtime), "ca.crt": runtime.ca.crt });
    const [{ args, volumeMounts }] = job.spec.template.spec.containers;
    const volumes = volumeMounts.map(
      ({ name, mountPath, readOnly }) => `${folders[name]}:${mountPath}${readOnly ? ":ro" : ""}`,
    );
    await run({ args, volumes: [...volumes, `${account}:/var/run/secrets/kubernetes.io/serviceaccount:ro`] });
    await expectServing(singleCluster);
  });
});
