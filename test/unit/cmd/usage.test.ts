import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import manifest from "../../../package.json" with { type: "json" };
import { escapeControls } from "../../../cmd/output/text.ts";
import { groundwork, temporaryFolder } from "../../bed/groundwork.ts";

describe("the command line", () => {
  it("prints its version", async () =>
    expect((await groundwork("--version")).stdout).to.equal(`${manifest.version}\n`));

  for (const command of [
    "reconcile",
    "delete",
    "validate",
    "plan",
    "status",
    "render",
    "init",
    "watch",
    "history",
    "diagnose",
    "backup verify",
    "restore",
  ]) {
    it(`has help with an example for ${command}`, async () => {
      const { code, stdout } = await groundwork([...command.split(" "), "--help"]);
      expect(code).to.equal(0);
      expect(stdout).to.include(`Example:\n  groundwork ${command} --`).and.include("--output");
    });
  }

  for (const [args, env, message] of [
    [[], {}, /set OPERATION to RECONCILE or DELETE/],
    [[], { OPERATION: "reconcile" }, /not "reconcile"/],
    [[], { OPERATION: "RECONCILE", EXPORTS_PATH: "" }, /--exports or EXPORTS_PATH/],
    [["plan"], {}, /IMPORTS_PATH[^]*COMPONENT_DESCRIPTOR_PATH/],
    [["reconcile", "--timeout", "soon"], {}, /duration such as/],
    [["reconcile", "--exports", ""], {}, /--exports: is empty/],
    [["--overlay", "", "plan", "--context", " ", "--component-descriptor="], {}, /(: is empty[^]*){3}/],
    [["history", "--namespace", "garden/"], {}, /--namespace: must be the name of a namespace/],
    [["reconcile", "--purge"], {}, /unknown option '--purge'/],
    [["reconcil"], { OPERATION: "DELETE" }, /too many arguments|unknown command/],
  ]) {
    it(`exits 2 for ${JSON.stringify([...args, env])}`, async () => {
      const { code, stderr } = await groundwork(args, { env });
      expect(stderr).to.match(message);
      expect(code).to.equal(2);
    });
  }

  it("tells a failure as JSON, in a JSON log, and in the termination message", async () => {
    const path = join(temporaryFolder(), "termination-log");
    writeFileSync(path, "");
    const { stdout, stderr } = await groundwork(["plan", "--output", "json", "--log-format", "json"], {
      env: { GROUNDWORK_TERMINATION_LOG: path },
    });
    expect(JSON.parse(stdout).error.kind).to.equal("input");
    expect(JSON.parse(stderr)).to.include({ level: "error", message: readFileSync(path, "utf8") });
  });

  it("keeps control characters and line breaks from forging output", () =>
    expect(escapeControls("a\u001b[2J\rb\nc")).to.equal("a\\u001b[2J\\u000db\n  c"));
});
