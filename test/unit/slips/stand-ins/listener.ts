// Joins one run to the stand-ins of its cluster.
import { answer } from "./api-server.ts";
import { settle } from "./controllers.ts";
import { askMember, isWritingCall } from "./etcd.ts";
import { askShipper, SHIPPER_POD } from "./shipper.ts";

const KILLED = new Error("killed");

/** After `killAfter` writes, the stand-ins hear nothing more of the run, and `signal` ends it. */
export function listen(site, killAfter) {
  const seen = { calls: [], writeCount: 0, wasKilled: false, fault: undefined };
  const stop = new AbortController();
  const wrote = () => {
    settle(site);
    seen.wasKilled ||= ++seen.writeCount === killAfter;
    if (seen.wasKilled) stop.abort(KILLED);
  };
  const handlers = {
    answer(request) {
      if (seen.wasKilled) return { status: 400, body: { kind: "Status", message: KILLED.message } };
      const before = site.storage.log.length;
      try {
        const response = answer(site.storage, request);
        if (site.storage.log.length > before) wrote();
        return response;
      } catch (error) {
        // The engine would take a fault of a stand-in for one of the network, and try again.
        seen.fault ??= error;
        throw error;
      }
    },
    askPod(pod, { path, body }) {
      if (seen.wasKilled) throw KILLED;
      if (pod === SHIPPER_POD) return askShipper(site);
      const verb = path.slice("/v3/".length);
      const response = askMember(site, pod, verb, body);
      if (isWritingCall(verb)) {
        seen.calls.push(`Pod/garden/${pod}`);
        wrote();
      }
      return response;
    },
  };
  return { seen, handlers, wrote, signal: stop.signal };
}
