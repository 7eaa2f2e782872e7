// Kills runs on the node just after their writes, including writes to etcd.
import { expect } from "chai";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "../../bed/fault-proxy.ts";
import { runtime, temporaryFolder } from "../../bed/index.ts";
import { killsAtEveryWrite, killSeed } from "../../bed/kill-points.ts";
import { reconcile } from "../scenario.ts";
import { landscape } from "./landscape.ts";

export async function storedGarden() {
  const secret = await runtime.get("Secret", "garden/groundwork-gardener");
  return JSON.parse(Buffer.from(secret?.data["state.json"] ?? "e30=", "base64")).virtualGarden ?? {};
}

async function storedKeys() {
  const { chains, kubernetes } = await storedGarden();
  return chains && { chains, serviceAccount: kubernetes.serviceAccount, encryption: kubernetes.encryption };
}

/**
 * Kills run after run, each just after a write, until a run has no write left to make. The tier `full` kills at every
 * write. The other tiers kill at a seeded sample, with at most `longestGap` writes from one kill to the next.
 * `imports` may be a function that gives them for each run. `byShape` is for runs that start Jobs, which never repeat.
 */
export async function killUntilDone(imports, { longestGap, versions, byShape }) {
  const random = seeded(killSeed);
  const WRITES_FILE = join(temporaryFolder(), "writes");
  writeFileSync(WRITES_FILE, "");
  const env = {
    WRITES_FILE,
    WRITES_BY_SHAPE: byShape && "true",
    GROUNDWORK_LEASE_SECONDS: "2",
    NODE_OPTIONS: `--require=${join(import.meta.dirname, "kill-at-write.cjs")}`,
  };
  let keys;
  for (let kills = 0; kills < 300; kills++) {
    env.KILL_COUNT = String(killsAtEveryWrite ? 1 : 1 + Math.floor(random() * longestGap));
    const given = typeof imports === "function" ? await imports() : imports;
    const { code, signal, stderr, exports } = await landscape.attempt(reconcile, given, { env, versions });
    const writes = readFileSync(WRITES_FILE, "utf8");
    keys ??= await storedKeys();
    expect(await storedKeys(), writes).to.deep.equal(keys);
    if (signal === "SIGKILL") continue;
    expect(code, `${writes}\n${stderr}`).to.equal(0);
    expect(kills, writes).to.be.above(1);
    console.log(`      killed at ${kills} writes`);
    return { exports, writes };
  }
  throw new Error("the runs make no progress");
}
