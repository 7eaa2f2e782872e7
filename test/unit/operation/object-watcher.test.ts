import { once } from "node:events";
import { PassThrough } from "node:stream";
import { expect } from "chai";
import { newObjectWatcher } from "../../../src/operation/watch/object-watcher.ts";
import { eventually } from "../../bed/eventually.ts";

const ref = { apiVersion: "v1", kind: "ConfigMap", namespace: "a", name: "b" };
const version = (resourceVersion, data) => ({
  ...ref,
  metadata: { namespace: "a", name: "b", uid: "1", resourceVersion },
  data,
});

/** A stand-in for a cluster with one object, whose watches the test feeds. */
function scene() {
  const state = { listed: version("1", { a: "1" }), lists: 0, watches: [] };
  const cluster = (settings) => ({
    settings,
    with: (more) => cluster({ ...settings, ...more }),
    collectionPath: async () => "/configmaps",
    page: async () => ({ items: [state.listed], metadata: { resourceVersion: String(++state.lists) } }),
    call: ({ query }, consume) => {
      const stream = new PassThrough({ signal: settings.signal });
      state.watches.push({
        from: query.resourceVersion,
        stream,
        send: (type, object) => stream.write(`${JSON.stringify({ type, object })}\n`),
      });
      return consume(stream, () => {});
    },
  });
  const watcher = newObjectWatcher({
    cluster: () => cluster({ signal: new AbortController().signal, timeoutMs: 1000 }),
    warn: expect.fail,
  });
  for (let again = 0; again < 2; again++) watcher.watch({ cluster: "runtime", ref }, state.listed);
  return { state, watcher, watch: (index) => eventually(() => state.watches[index]) };
}

describe("the ObjectWatcher", () => {
  it("watches an object once, and emits on a change beyond bookkeeping and on a delete", async () => {
    const { state, watcher, watch } = scene();
    let events = 0;
    watcher.eventStream.on("change", () => events++);
    const { send } = await watch(0);
    send("MODIFIED", version("2", { a: "1" }));
    send("MODIFIED", version("3", { a: "2" }));
    send("DELETED", version("4", { a: "2" }));
    await eventually(() => events === 2);
    expect([watcher.changed(), state.watches.length]).to.deep.equal([["runtime//ConfigMap/a/b"], 1]);
    watcher.close();
  });

  it("resumes a broken watch where it was, and lists again after an expired one", async () => {
    const { state, watcher, watch } = scene();
    const first = await watch(0);
    first.send("BOOKMARK", { metadata: { resourceVersion: "7" } });
    first.stream.end();
    const second = await watch(1);
    expect([second.from, state.lists]).to.deep.equal(["7", 1]);

    state.listed = version("9", { a: "changed meanwhile" });
    second.send("ERROR", { code: 410 });
    await once(watcher.eventStream, "change");
    expect(state.lists).to.equal(2);
    watcher.close();
  });
});
