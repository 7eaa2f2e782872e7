// Runs one command of the real engine against the world, and notes all that the stand-ins have seen of it.
import { classifyText } from "../../../src/exports/former.ts";
import { replacementRefusal } from "../../../src/exports/owner.ts";
import { withConfirmations, narrowed } from "../../../src/operation/parts/list.ts";
import { planParts, statusOfParts } from "../../../src/operation/parts/reading.ts";
import { deleteParts, reconcileParts } from "../../../src/operation/parts/writing.ts";
import { WrongCluster } from "../../../src/operation/model/refusal.ts";
import { SILENT } from "../../../src/operation/model/reporter.ts";
import { chainOf } from "./imports.ts";
import { remembering } from "./remembering.ts";
import { answer } from "./stand-ins/api-server.ts";
import { outsideTime, untilEnded } from "./stand-ins/clock.ts";
import { settle } from "./stand-ins/controllers.ts";
import { askMember, isWritingCall } from "./stand-ins/etcd.ts";
import { routeTo } from "./stand-ins/network.ts";
import { siteOf } from "./world.ts";

const OPERATIONS = { plan: planParts, status: statusOfParts, reconcile: reconcileParts, delete: deleteParts };
const TIMEOUT_MS = 90_000;
const KILLED = new Error("killed");

/** What the operator types, with this command's slips. */
function invocationOf({ slip, wishes }) {
  const landscape = "landscape" in slip ? slip.landscape : "production";
  const installation = landscape ?? "the base alone";
  return {
    cluster: "production",
    exportsPath: "production",
    ...slip,
    landscape,
    installation,
    wish: wishes[landscape],
  };
}

/** As the command line joins the real rule to a file. */
function exportOptions(world, { foundation, groups }, path, wrote) {
  if (groups[0][0] !== foundation.part) return {};
  const destination = { path, component: foundation.part.input.format, withoutKeys: false };
  return {
    checkDestination: async (run) => {
      const refusal = replacementRefusal(destination, await outsideTime(classified(world.files[path] ?? "")), run);
      if (refusal !== undefined) throw new WrongCluster(refusal);
    },
    publish: async (exports) => {
      world.files = { ...world.files, [path]: JSON.stringify(exports) };
      wrote();
    },
  };
}

const classified = remembering((text) => classifyText("gardener", text));

/** The stand-ins of one cluster. After `killAfter` writes they hear nothing more of the run. */
function listen(site, killAfter, kill) {
  const seen = { calls: [], wasKilled: false, fault: undefined };
  let writes = 0;
  const wrote = () => {
    settle(site);
    seen.wasKilled ||= ++writes === killAfter;
    if (seen.wasKilled) kill();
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
      const verb = path.slice("/v3/".length);
      const response = askMember(site, pod, verb, body);
      if (isWritingCall(verb)) {
        seen.calls.push(`Pod/garden/${pod}`);
        wrote();
      }
      return response;
    },
  };
  return { seen, handlers, wrote };
}

/** Gives the invocation with `{ results, error, log, calls, fileLog, wasKilled }`. `results` has one entry for each part. */
export async function runCommand(world, operation, { codes = [], killAfter, ...flags } = {}) {
  const invocation = invocationOf(world);
  const { cluster, only, exportsPath } = invocation;
  const chain = withConfirmations(
    narrowed(await chainOf(invocation, world.controlPlane), only, "--only"),
    codes,
    "--confirm",
  );
  const site = siteOf(world, cluster);
  site.storage.log = [];
  const stop = new AbortController();
  const { seen, handlers, wrote } = listen(site, killAfter, () => stop.abort(KILLED));
  routeTo(handlers);
  const { value, error } = await untilEnded(
    OPERATIONS[operation](chain, {
      reporter: SILENT,
      signal: stop.signal,
      timeoutMs: TIMEOUT_MS,
      ...flags,
      ...(operation === "reconcile" && exportOptions(world, chain, exportsPath, wrote)),
    }),
  );
  if (seen.fault) throw seen.fault;
  const results = value ?? error.results ?? [];
  return {
    ...invocation,
    ...flags,
    ...seen,
    operation,
    results,
    error,
    log: [...site.storage.log],
    fileLog: site.fileLog,
  };
}
