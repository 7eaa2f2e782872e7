import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { dump, load } from "js-yaml";
import { gardenerDescriptor, gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { eventually, groundwork, pods, recordWrites, reset, runtime, startGroundwork } from "../../bed/index.ts";
import { succeed, temporaryFolder } from "../../bed/index.ts";
import { workplace } from "../../bed/workplace.ts";
import { otherComponents } from "../components.ts";

const QUICK = ["reconcile", "--no-wait"];
const STATE = "garden/groundwork-gardener";

/** Not even the Lease is written. */
async function expectRefused(path, message, attempt, exitCode = 1) {
  const before = readFileSync(path, "utf8");
  const writes = await recordWrites();
  const { code, stderr } = await attempt();
  expect(stderr).to.match(message);
  expect(code).to.equal(exitCode);
  const written = (await writes()).filter(({ resource }) => !resource.endsWith("reviews"));
  expect(written.map(({ verb, resource }) => `${verb} ${resource}`)).to.deep.equal([]);
  expect(readFileSync(path, "utf8")).to.equal(before);
}

describe("Gardener's exports file", function () {
  this.bail(true);
  const path = join(temporaryFolder(), "exports.yaml");
  const exported = () => load(readFileSync(path, "utf8"));
  const input = (more, env) => ({
    imports: gardenerImports(topologies[0], { identity: "production", ...more }),
    descriptor: gardenerDescriptor(),
    env: { EXPORTS_PATH: path, ...env },
  });
  const ANOTHER = /holds the exports of another gardener installation.*restoreFrom/;
  before(async () => {
    await reset();
    writeFileSync(path, "");
    await succeed("reconcile", input());
  });

  it("is replaced after a rotation that was not exported, and after delete", async () => {
    const first = exported();
    await succeed("reconcile", input({ certificateRotation: { id: "one" } }, { EXPORTS_PATH: "" }));
    await succeed("delete", input());
    await succeed("reconcile", input());
    expect(exported().gardenerAPIServerCA.key).not.to.equal(first.gardenerAPIServerCA.key);
  });

  it("stays one document when its installation appends to it", async () => {
    const here = workplace(input());
    here.write("out", readFileSync(path, "utf8"));
    expect((await here.run("reconcile --exports /dev/stdout >> out")).code).to.equal(0);
    expect(load(here.read("out")).gardenerAPIServerCA.key).to.equal(exported().gardenerAPIServerCA.key);
  });

  it("keeps a key that an older state lacks, until restoreFrom gives it to the run", async () => {
    const { data } = await runtime.get("Secret", STATE);
    const rotated = { certificateRotation: { id: "two" } };
    await succeed("reconcile", input(rotated));
    await runtime.patch("Secret", STATE, { data });
    const newer = exported();
    await expectRefused(path, /does not have: the key of the API server CA/, () => groundwork(QUICK, input(rotated)));
    await succeed("reconcile", input({ restoreFrom: newer }));
    expect(exported().gardenerAPIServerCA.key).to.equal(newer.gardenerAPIServerCA.key);
  });

  it("is kept from a new installation of the same identity, in every command that exports", async () => {
    await reset();
    await expectRefused(path, ANOTHER, () => groundwork("reconcile", input()));
    await expectRefused(path, ANOTHER, () => groundwork([], input({}, { OPERATION: "RECONCILE" })));
    const watch = async () => {
      const run = startGroundwork("watch", input({}, { GROUNDWORK_INPUT_REST_SECONDS: "0" }));
      await run.logged("Trying again");
      run.signal("SIGTERM");
      return run.done;
    };
    await expectRefused(path, ANOTHER, watch, 0);
  });

  it("is checked again just before it is replaced", async () => {
    const late = join(temporaryFolder(), "exports.yaml");
    await pods.set("gardener-scheduler", "unready");
    const run = startGroundwork("reconcile", input({}, { EXPORTS_PATH: late }));
    await eventually(() => runtime.get("Secret", STATE));
    writeFileSync(late, readFileSync(path));
    await pods.release();
    const { code, stderr } = await run.done;
    expect(stderr).to.match(ANOTHER);
    expect([code, readFileSync(late, "utf8")]).to.deep.equal([1, readFileSync(path, "utf8")]);
  });

  it("is replaced by the installation that was restored from it", async () => {
    await reset();
    const restoreFrom = exported();
    await succeed(QUICK, input({ restoreFrom }));
    await succeed(QUICK, input());
    expect(exported().workloadIdentityKey).to.deep.equal(restoreFrom.workloadIdentityKey);
  });
});

describe("an exports file with no key", () => {
  for (const { name, prepare, input } of otherComponents) {
    it(`of ${name} is replaced only by its own installation, with or without its mark`, async () => {
      const path = join(temporaryFolder(), "exports.yaml");
      const run = (start, args = QUICK) => start(args, { ...input(), env: { EXPORTS_PATH: path } });
      await prepare();
      await run(succeed);
      const marked = readFileSync(path, "utf8");
      const { installation, ...unmarked } = load(marked);
      writeFileSync(path, dump(unmarked));
      await run(succeed);
      await run(succeed, ["delete", "--no-wait"]);
      await run(succeed);
      expect(load(readFileSync(path, "utf8")).installation)
        .to.be.a("string")
        .and.equal(installation);

      await prepare();
      for (const text of [marked, dump(unmarked)]) {
        writeFileSync(path, text);
        await expectRefused(path, new RegExp(`exports of another ${name} installation`), () => run(groundwork));
      }
    });
  }
});
