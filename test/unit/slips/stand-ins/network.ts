// Leads every request of the engine to the stand-ins, so that no socket is opened.
import { Cluster } from "../../../../src/kube/cluster.ts";
import { Connection } from "../../../../src/kube/connection/index.ts";
import { replace } from "./replace.ts";

/** The name never resolves. Which cluster answers under it is up to `routeTo`. */
export const ACCESS = { cluster: { server: "https://cluster.invalid" }, user: {} };

let network;

/** `answer(request)` is for the API server, and `askPod(pod, call)` for a port-forward. */
export function routeTo(handlers) {
  network = handlers;
}

const bytes = new WeakMap();

/** Stored objects never change, so each is written out once. */
function bytesOf(body) {
  if (typeof body === "string") return Buffer.from(body);
  if (!bytes.has(body)) bytes.set(body, Buffer.from(JSON.stringify(body)));
  return bytes.get(body);
}

/** As much of a stream as the engine reads an answer with. A real one costs more than the answer. */
function streamOf(body) {
  return {
    on(event, listener) {
      if (event === "data") listener(bytesOf(body));
      if (event === "end") listener();
      return this;
    },
  };
}

export function replaceNetwork() {
  replace(Connection.prototype, "open", () => Promise.reject(new Error("a stand-in has no socket")));
  replace(Connection.prototype, "send", async (request) => {
    const { status, body } = network.answer(request);
    return { status, headers: {}, body: streamOf(body) };
  });
  replace(Cluster.prototype, "withPod", async ({ pod }, work) => {
    return work(async (call) => network.askPod(pod, call));
  });
}
