// PUBLISHED_OBJECTS_DIR has a folder for each set of files that are installed together. In it, the folders 1 and 2 hold
// an earlier and a later published version.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { parts } from "../bed/gardenlet/index.ts";
import { garden, writesDuring } from "../bed/index.ts";
import { startControlPlane } from "./contents.ts";

const root = process.env.PUBLISHED_OBJECTS_DIR;

function importsFrom(folder) {
  return { gardenContents: { objects: readdirSync(folder).map((name) => ({ fromFile: join(folder, name) })) } };
}

async function planned(imports) {
  const { code, stdout, stderr } = await parts.contents.attempt(["plan", "--output=json"], imports);
  expect(code, stderr).to.be.oneOf([0, 3]);
  return JSON.parse(stdout);
}

describe("published objects, with the real Gardener", () => {
  before(startControlPlane);

  for (const set of readdirSync(root)) {
    describe(set, () => {
      const [earlier, later] = ["1", "2"].map((version) => importsFrom(join(root, set, version)));

      for (const [title, imports] of Object.entries({ install: earlier, "change to the later version": later })) {
        it(`${title}, and repeat quietly`, async () => {
          expect((await planned(imports)).result).to.equal("changes");
          await parts.contents.succeed("reconcile", imports);
          expect((await planned(imports)).result).to.equal("no changes");
          expect(await writesDuring(() => parts.contents.succeed("reconcile", imports))).to.deep.equal([]);
        });
      }

      it("go", async () => {
        const refs = (await planned(later)).changes.map(({ ref }) => ref).filter(({ kind }) => kind !== "Namespace");
        const annotations = { "confirmation.gardener.cloud/deletion": "true" };
        for (const { name } of refs.filter(({ kind }) => kind === "Project")) {
          await garden.patch("Project", name, { metadata: { annotations } });
        }
        await parts.contents.succeed("delete", later);
        for (const { kind, namespace, name } of refs) {
          expect(await garden.get(kind, namespace ? `${namespace}/${name}` : name), name).to.equal(undefined);
        }
      });
    });
  }
});
