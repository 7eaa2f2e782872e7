import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "chai";
import { gardenerDescriptor, gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { expectServing } from "../../bed/gardener/installation.ts";
import { entryPoint } from "../../bed/groundwork.ts";
import { pods, reset, runtime, temporaryFolder } from "../../bed/index.ts";
import { projectRoot } from "../../bed/layout.ts";

const [topology] = topologies;

/** Runs the example with `groundwork` on its PATH, and an output folder whose name needs quoting. */
function install(more, env = {}) {
  const folder = temporaryFolder();
  symlinkSync(entryPoint, join(folder, "groundwork"));
  writeFileSync(join(folder, "imports.json"), JSON.stringify(gardenerImports(topology, more)));
  writeFileSync(join(folder, "descriptor.json"), JSON.stringify(gardenerDescriptor()));
  const child = spawn(
    join(projectRoot, "examples/scripts/install.sh"),
    ["imports.json", "descriptor.json", "my $output"],
    {
      cwd: folder,
      env: { PATH: [folder, dirname(process.execPath), process.env.PATH].join(":"), ...env },
    },
  );
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (log += text));
  return new Promise((resolve) =>
    child.on("close", (code) => resolve({ code, log, output: join(folder, "my $output") })),
  );
}

describe("the example installer script", () => {
  before(async function () {
    if (spawnSync("jq", ["--version"]).error && process.env.CI !== "true") {
      console.log("    Skipped: the script needs jq, which is not installed.");
      this.skip();
    }
    await reset();
  });

  it("stops at bad input with exit code 2", async () => {
    const { code, log, output } = await install({ identiy: "mistyped" });
    expect(code, log).to.equal(2);
    expect(log).to.include("identiy").and.include("Correct the input");
    expect(existsSync(output)).to.be.false;
    expect(await runtime.get("Namespace", "garden")).to.be.undefined;
  });

  it("tries again after a missed deadline, and passes on exit code 4 in the end", async () => {
    await pods.set("gardener-apiserver", "unready");
    const { code, log } = await install({ identity: "scripted" }, { TIMEOUT: "2s", ATTEMPTS: "2" });
    expect(code, log).to.equal(4);
    expect(log).to.include("attempt 2 goes on").and.include("Still not ready after 2 attempts");
    await pods.release();
  });

  it("installs, and leaves the identity and the CA in a private folder", async () => {
    const { code, log, output } = await install({ identity: "scripted" });
    expect(code, log).to.equal(0);
    expect(log).to.include("Applying these changes").and.include("Gardener scripted is ready");
    await expectServing(topology);
    const { caBundle } = (await runtime.get("APIService", "v1beta1.core.gardener.cloud")).spec;
    expect(readFileSync(join(output, "ca.crt"), "utf8").trim()).to.equal(
      Buffer.from(caBundle, "base64").toString().trim(),
    );
    expect(readFileSync(join(output, "identity"), "utf8")).to.equal("scripted\n");
    expect(statSync(output).mode & 0o777).to.equal(0o700);
  });

  it("says so when there is nothing to change", async () => {
    const { code, log } = await install({ identity: "scripted" });
    expect(code, log).to.equal(0);
    expect(log).to.include("Nothing to change");
  });

  it("does not try again after a refusal", async () => {
    const { code, log } = await install({ identity: "another" });
    expect(code, log).to.equal(1);
    expect(log).to.include("Nothing was written").and.not.include("goes on");
  });
});
