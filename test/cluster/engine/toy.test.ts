// Follows "Adding a component" of docs/architecture.md in a copy of the project, with the files of the folder `toy`.
import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { groundwork, reset, runtime, succeed, temporaryFolder, writesDuring } from "../../bed/index.ts";
import { projectRoot } from "../../bed/layout.ts";

const TOY = join(import.meta.dirname, "toy");
const STATE = "toy/groundwork-toy";
const access = { type: "ociRegistry", imageReference: "registry.example/toy:v1" };
const descriptor = {
  meta: { schemaVersion: "v2" },
  component: { name: "example.com/toy", version: "v1", resources: [{ name: "toy", type: "ociImage", access }] },
};

function buildWithToy() {
  const copy = temporaryFolder();
  for (const name of ["cmd", "src", "schemas", "scripts", "package.json", "tsconfig.json"]) {
    cpSync(join(projectRoot, name), join(copy, name), { recursive: true });
  }
  for (const name of ["node_modules", ".cache"]) symlinkSync(join(projectRoot, name), join(copy, name));
  cpSync(TOY, copy, { recursive: true });
  const list = join(copy, "src/landscape/components.ts");
  const listed = readFileSync(list, "utf8").replace("= [", "= [toy,");
  writeFileSync(list, `import { toy } from "../components/toy/index.ts";\n${listed}`);
  execFileSync(process.execPath, ["scripts/build.js"], { cwd: copy });
  return join(copy, "dist/groundwork.cjs");
}

describe("a toy component with one Deployment and one certificate", () => {
  let program;
  const input = (toy = {}) => ({ imports: { runtimeCluster: runtime.target, toy }, descriptor, program });

  before(async () => {
    program = buildWithToy();
    await reset();
  });

  it("takes fewer than 150 lines", () => {
    const files = readdirSync(TOY, { recursive: true }).filter((name) => /\.(ts|json)$/.test(name));
    const lines = files.flatMap((name) => readFileSync(join(TOY, name), "utf8").split("\n"));
    expect(lines.length).to.be.within(50, 149);
  });

  it("has its input checked, is installed, and is then left alone", async () => {
    const bad = await groundwork("reconcile", input({ replicas: 0 }));
    expect([bad.code, bad.stderr.includes("toy.replicas")]).to.deep.equal([2, true]);

    const { exports } = await succeed("reconcile", input());
    const served = new X509Certificate((await runtime.secretData("toy/toy"))["tls.crt"]);
    expect(served.verify(new X509Certificate(exports.caBundle).publicKey)).to.equal(true);
    expect((await runtime.get("Deployment", "toy/toy")).status.availableReplicas).to.equal(1);
    expect(await writesDuring(() => succeed("reconcile", input()))).to.deep.equal([]);
  });

  it("has a status, a plan and repairs", async () => {
    expect((await succeed("status", input())).stdout).to.match(/toy certificate .* valid/);
    const before = await runtime.secretData("toy/toy");
    await runtime.delete("Secret", "toy/toy");
    expect((await groundwork("plan", input({ replicas: 2 }))).stdout).to.include("spec.replicas: 1 → 2");
    await succeed("reconcile", input());
    expect(await runtime.secretData("toy/toy")).to.deep.equal(before);
  });

  it("is not taken for deleted while its state is lost, and is deleted with it", async () => {
    const state = await runtime.secretData(STATE);
    await runtime.delete("Secret", STATE);
    const refused = await groundwork("delete", input());
    expect([refused.code, refused.stderr.includes("lead to no inventory")]).to.deep.equal([1, true]);

    await runtime.putSecret(STATE, state);
    await succeed("delete", input());
    expect([await runtime.get("Deployment", "toy/toy"), await runtime.get("Secret", STATE)]).to.deep.equal([
      undefined,
      undefined,
    ]);
  });
});
