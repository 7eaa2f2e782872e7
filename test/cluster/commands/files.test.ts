import { appendFileSync, closeSync, constants, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "chai";
import { dump, load } from "js-yaml";
import { gardenerDescriptor, gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { eventually, recordWrites, reset, runtime, timeOutAt } from "../../bed/index.ts";
import { workplace } from "../../bed/workplace.ts";
import { api, keysIn, liveEncryption } from "../day-two/views.ts";

const [single] = topologies;
const place = (more) => workplace({ imports: gardenerImports(single, more), descriptor: gardenerDescriptor() });
const holder = async () => (await runtime.get("Lease", "garden/groundwork-gardener")).spec.holderIdentity;
const WAITING = "waiting for a reader of the exports";

async function succeed({ run }, line) {
  const result = await run(line);
  expect(result.code, result.stderr).to.equal(0);
  return result;
}

describe("one installation, and the files around it", () => {
  const rotation = { encryptionKeyRotation: { id: "one" } };
  let first;
  before(reset);

  it("puts only the exports on stdout, and restoreFrom takes them", async () => {
    const here = place();
    const { stderr } = await succeed(here, "reconcile --exports /dev/stdout > out");
    expect(stderr).to.include("Reconciled gardener in");
    first = load(here.read("out"));
    const again = await succeed(place({ restoreFrom: first }), "reconcile --exports /dev/fd/1 --output json");
    expect(load(again.stdout)).to.deep.equal(first);
    expect(again.stderr).to.include('"result": "reconciled"');
  });

  it("shows in plan that two audit rules have swapped their levels", async () => {
    const audit = (...levels) => {
      const rules = levels.map((level, index) => ({ level, users: [`user-${index}`] }));
      return place(api({ audit: { policy: { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules } } }));
    };
    await succeed(audit("None", "Metadata"), "reconcile");
    const { code, stdout } = await audit("Metadata", "None").run("plan");
    expect(code).to.equal(3);
    expect(stdout).to.match(/- +- level: None\n +\+ +- level: Metadata\n +users:\n +- user-0\n/);
    expect(stdout).to.match(/- +- level: Metadata\n +\+ +- level: None\n +users:\n +- user-1\n/);
  });

  it("ends at the deadline if nobody opens the exports' pipe, and releases the Lease", async () => {
    const { run } = place();
    const { code, stderr } = await timeOutAt(WAITING, (timeout) =>
      run(`reconcile --no-wait --exports pipe ${timeout}`),
    );
    expect(stderr).to.include("Nobody has read the exports from pipe");
    expect([code, await holder()]).to.deep.equal([4, undefined]);
  });

  for (const line of ["--exports pipe", "--exports /dev/stdout > pipe", "--exports /dev/fd/9 9> pipe"]) {
    it(`ends on SIGTERM if the pipe of ${line} is full, and releases the Lease`, async () => {
      const { start, folder } = place();
      const pipe = openSync(join(folder, "pipe"), constants.O_RDWR | constants.O_NONBLOCK);
      writeSync(pipe, Buffer.alloc(2 ** 20));
      const run = start(`reconcile --no-wait ${line}`);
      await run.logged(WAITING);
      run.signal("SIGTERM");
      const { code, stderr } = await run.done.finally(() => closeSync(pipe));
      expect(stderr).to.include("Stopped by SIGTERM");
      expect([code, await holder()]).to.deep.equal([1, undefined]);
    });
  }

  it("encrypts with no new key while the exports go where they cannot be read again", async () => {
    for (const line of ["/dev/null", "/dev/stdout", "/dev/null"]) {
      const { stderr } = await succeed(place(rotation), `reconcile --exports ${line}`);
      expect(stderr).to.include(`No key counts as exported, because ${line} is not a file that can be read again`);
    }
    const run = place(rotation).start("watch --exports /dev/null", { GROUNDWORK_INPUT_REST_SECONDS: "0" });
    await eventually(() => run.stdout.includes("Pending:"));
    run.signal("SIGTERM");
    expect((await run.done).stderr).to.include("No key counts as exported");

    const here = place(rotation);
    await succeed(here, "reconcile --exports /dev/stdout > out");
    const keys = keysIn(load(here.read("out")));
    expect(keys).to.have.length(3);
    expect(keysIn(await liveEncryption())[0]).to.deep.equal(keysIn(first)[0]);

    await succeed(here, "reconcile --exports /dev/null");
    expect(keysIn(await liveEncryption())[0]).to.deep.equal(keys[1]);
  });

  it("under watch, acts on no half-written file, and keeps one document behind stdout", async () => {
    const domains = (...names) =>
      names.map((name) => ({ domain: `${name}.example.test`, provider: "test", stringCredentials: { token: name } }));
    const imports = dump(gardenerImports(single, rotation));
    const rest = (...names) => dump({ defaultDomains: domains(...names) });
    const { start, write, read, folder } = place({ ...rotation, defaultDomains: domains("a") });
    expect((await start("reconcile --no-wait").done).code).to.equal(0);
    const writes = await recordWrites();
    const reconciles = () => run.stderr.match(/^Reconciled/gm)?.length ?? 0;

    write("imports.yaml", imports);
    const run = start("watch --no-wait --exports /dev/stdout > out");
    await eventually(() => {
      write("imports.yaml", imports);
      return run.stderr.includes("waiting until they have not changed for 5.0 s");
    });
    appendFileSync(join(folder, "imports.yaml"), rest("a"));
    await eventually(() => reconciles() > 0);

    write("imports.yaml", imports);
    await sleep(2000);
    appendFileSync(join(folder, "imports.yaml"), rest("a", "b"));
    await eventually(() => /^Reconciled gardener: 1 created/m.test(run.stderr));
    run.signal("SIGTERM");
    await run.done;
    expect(await runtime.get("Secret", "garden/default-domain-b-example-test")).not.to.equal(undefined);
    expect((await writes()).filter(({ verb }) => verb === "delete")).to.deep.equal([]);
    expect(load(read("out")).gardenerIdentity).to.equal(first.gardenerIdentity);
  });
});
