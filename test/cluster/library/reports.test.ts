import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { parts, startGardenlet } from "../../bed/gardenlet/index.ts";
import { garden, groundwork, reset, runtime, temporaryFolder, writesDuring } from "../../bed/index.ts";
import { otherComponents } from "../components.ts";
import { clientOf, library } from "./library.ts";

/** A client takes the place of the first Target. */
function operationFor({ imports: { runtimeCluster, ...imports }, descriptor }, more = {}) {
  const componentDescriptorPath = join(temporaryFolder(), "descriptor.yaml");
  writeFileSync(componentDescriptorPath, typeof descriptor === "string" ? descriptor : JSON.stringify(descriptor));
  const runtimeClient = runtimeCluster && clientOf(runtime);
  return library.newOperation({ runtimeClient, imports, componentDescriptorPath, ...more });
}

/** A gardenlet sends another between the two calls. */
const anyHeartbeat = (key, value) => (key === "evidence" ? { ...value, at: typeof value.at } : value);

async function expectAsTheCommand(input) {
  const operation = operationFor(input);
  for (const command of ["plan", "status", "render"]) {
    let given;
    expect(await writesDuring(async () => (given = await operation[command]()))).to.deep.equal([]);
    const { stdout } = await groundwork([command, "--output=json"], input);
    // Imports that are no file have no lines to name.
    const printed = JSON.parse(stdout.replace(/"[^"]*imports\.yaml:\d+: /g, '"'), anyHeartbeat);
    expect(JSON.parse(JSON.stringify(given), anyHeartbeat), command).to.deep.equal(printed);
  }
}

describe("the library's plan, status and render give what the commands print", () => {
  for (const { name, prepare, input } of otherComponents) {
    it(`for ${name}, which it also installs and deletes`, async () => {
      await prepare();
      const given = await input();
      expect(await operationFor(given).plan()).to.include({ result: "changes", component: name });
      expect((await operationFor(given).reconcile()).report).to.include({ result: "reconciled", component: name });
      await expectAsTheCommand(given);
      expect((await operationFor(given).delete()).report).to.include({ result: "deleted" });
    });
  }

  it("for a landscape", async () => {
    await reset();
    const gardenlet = startGardenlet(runtime, garden);
    try {
      const input = parts.landscape.input();
      const { report, exports } = await operationFor(input).reconcile();
      expect(report.parts.map(({ part }) => part)).to.deep.equal(["control-plane", "contents", "seed/first"]);
      expect(exports).to.include({ gardenerVersion: "v1.149.3" });
      await expectAsTheCommand(input);
      expect((await operationFor(input, { only: ["contents"] }).plan()).parts).to.have.length(1);
    } finally {
      await gardenlet.stop();
    }
  });
});
