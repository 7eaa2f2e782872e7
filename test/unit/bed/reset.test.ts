import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "chai";
import { untilIdle } from "../../bed/daemon/idle.ts";
import { transactionsOf } from "../../bed/daemon/snapshot.ts";

describe("a bed's reset", () => {
  it("gives each object of a resource a revision of its own", () => {
    const keys = [
      "runtime/pods/a/x",
      "runtime/pods/b/x",
      "runtime/namespaces/a",
      "garden/pods/a/x",
      "runtime/pods/b/y",
    ];
    const transactions = transactionsOf(keys.map((key) => ({ key: `/clusters/${key}` })));
    expect(transactions.map((changes) => changes.map(({ key }) => key.replace("/clusters/", "")))).to.deep.equal([
      ["runtime/pods/a/x", "runtime/namespaces/a", "garden/pods/a/x"],
      ["runtime/pods/b/x"],
      ["runtime/pods/b/y"],
    ]);
  });

  it("waits for as long as a program is kept from its work", async () => {
    const child = spawn("sleep", ["600"]);
    await once(child, "spawn");
    // It is kept from running, as by a busy machine.
    child.kill("SIGSTOP");
    try {
      const idle = untilIdle(/^sleep$/).then(() => "idle");
      expect(await Promise.race([idle, sleep(300, "busy")])).to.equal("busy");
      child.kill("SIGCONT");
      expect(await idle).to.equal("idle");
    } finally {
      child.kill("SIGKILL");
    }
  });
});
