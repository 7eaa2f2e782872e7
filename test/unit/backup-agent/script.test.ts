import { expect } from "chai";
import { execFileSync } from "node:child_process";
import { build } from "esbuild";
import { bundledAgent } from "../../../scripts/bundled-agent.js";
import { agentScript } from "../../../src/backup-agent/index.ts";

describe("the backup agent's script", () => {
  it("fits into a Secret with room to spare, and names no path of the build", () => {
    expect(agentScript().length).to.be.within(100_000, 500_000);
    expect(agentScript()).not.to.include("node_modules").and.not.to.include(process.cwd());
  });

  it("is the same text in a build, which needs no esbuild to give it", async () => {
    const contents = 'import { agentScript } from "./src/backup-agent/index.ts"; process.stdout.write(agentScript());';
    const stdin = { contents, resolveDir: process.cwd() };
    const { outputFiles } = await build({
      stdin,
      bundle: true,
      platform: "node",
      write: false,
      plugins: [bundledAgent()],
    });
    const [{ text }] = outputFiles;
    expect(text).not.to.include("buildSync");
    expect(execFileSync(process.execPath, { input: text, encoding: "utf8" })).to.equal(agentScript());
  });
});
