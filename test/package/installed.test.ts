import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "chai";
import { gardenerDescriptor, gardenerImports, topologies } from "../bed/gardener/index.ts";
import { expectServing } from "../bed/gardener/installation.ts";
import { reset, runtime } from "../bed/index.ts";

const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
const [topology] = topologies;

const consumer = `
import { KubeConfig } from "@kubernetes/client-node";
import { newOperation, OperationError, validateCAConfigurationFromSecretReferences } from "groundwork";
import type { GardenerImports, Image, ImageReferences } from "groundwork";

const runtimeClient = new KubeConfig();
runtimeClient.loadFromFile("kubeconfig");
const imports: GardenerImports = { gardenerAPIServer: { componentConfiguration: { etcd: ETCD } } };
// @ts-expect-error The types know the fields.
export const misspelt: GardenerImports = { identty: "a" };

const operation = newOperation({ runtimeClient, imports, componentDescriptorPath: "descriptor.json" });
const images: ImageReferences = await operation.images();
const image: Image = images.apiServer;
const identity: string = (await operation.reconcile()).exports.gardenerIdentity;
const refusal = await validateCAConfigurationFromSecretReferences(runtimeClient, { name: "none" }, "ca").catch((error) => error);
console.log(JSON.stringify({ tag: image.tag, identity, refusal: refusal instanceof OperationError && refusal.kind }));
`;

for (const source of ["tarball", "git"]) {
  describe(`the package, installed from ${source}`, () => {
    const cwd = join(process.env.INSTALLED_PACKAGES, source);
    const write = (name, content) =>
      writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content));
    const run = (command, ...args) =>
      promisify(execFile)(command, args, { cwd, env: { PATH: process.env.PATH } }).catch((error) => {
        throw new Error(`${error.message}\n${error.stdout}`);
      });
    const imports = gardenerImports(topology);

    before(() => write("descriptor.json", gardenerDescriptor()));
    beforeEach(reset);

    it("has a command that installs Gardener", async () => {
      write("imports.json", imports);
      const files = ["--imports=imports.json", "--component-descriptor=descriptor.json", "--exports=exports.json"];
      await run("node_modules/.bin/groundwork", "reconcile", ...files);
      await expectServing(topology);
    });

    it("has a library with types, which installs Gardener", async () => {
      write("kubeconfig", runtime.kubeconfig);
      write("main.ts", consumer.replace("ETCD", JSON.stringify(imports.gardenerAPIServer.componentConfiguration.etcd)));
      await run(
        process.execPath,
        tsc,
        "--strict",
        "--module",
        "nodenext",
        "--target",
        "es2022",
        "--skipLibCheck",
        "main.ts",
      );
      const { stdout } = await run(process.execPath, "main.js");
      await expectServing(topology);
      const { data } = await runtime.get("ConfigMap", "kube-system/cluster-identity");
      expect(JSON.parse(stdout)).to.deep.equal({
        tag: "v1.149.3",
        identity: data["cluster-identity"],
        refusal: "input",
      });
    });

    it("can be required", async () => {
      const { stdout } = await run(
        process.execPath,
        "--input-type=commonjs",
        "-p",
        'typeof require("groundwork").newOperation',
      );
      expect(stdout.trim()).to.equal("function");
    });
  });
}
