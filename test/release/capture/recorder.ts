// Drives a release through the life of an installation, and freezes it on the way.
import { reset } from "../../bed/index.ts";
import { withProxies } from "../../cluster/faults/proxies.ts";
import { clusters, withPlaceholders } from "../bed-values.ts";
import { liveSecrets, pemsIn } from "../keys.ts";
import { historyOf } from "./history.ts";
import { liveObjects, snapshot, uidsOf } from "./snapshot.ts";

export class Recorder {
  scenarios = {};
  #command;
  #component;
  #uids;
  /** What the file at the exports' path would hold. */
  #lastExports;

  constructor(command) {
    this.#command = command;
  }

  /** Starts from empty clusters, and what `prepare` puts there. */
  async begin(component, prepare = () => {}) {
    await reset();
    const empty = uidsOf(await liveObjects());
    await prepare();
    this.#component = component;
    this.#lastExports = undefined;
    this.#uids = { empty, prepared: uidsOf(await liveObjects()) };
  }

  async succeed(args, input) {
    const { code, stderr, exports } = await this.#command.run(args, input);
    if (code !== 0) throw new Error(`groundwork ${args.join(" ")} ended with ${code}:\n${stderr}`);
    this.#lastExports = exports ?? this.#lastExports;
    return exports;
  }

  /** Kills a reconcile at the first write for which `decide` gives "kill". That write does not arrive. */
  kill(input, decide) {
    let run;
    const gate = (request) => {
      if (run.child.killed) return "silence";
      const verdict = request.isWrite && !request.isLease ? decide(request) : undefined;
      if (verdict !== "kill") return verdict;
      run.child.kill("SIGKILL");
      return "silence";
    };
    return withProxies(gate, async (proxied) => {
      run = this.#command.start(["reconcile"], proxied({ ...input, env: { GROUNDWORK_LEASE_SECONDS: "3" } }));
      const { code, stderr } = await run.done;
      if (code !== null) throw new Error(`The run ended with ${code} before it could be killed:\n${stderr}`);
    });
  }

  /**
   * Freezes the clusters as they are, and returns a function. Call that function with the exports once the release has
   * gone on from this moment. Every later release must arrive at those exports, and keep the same keys. `more.anew`
   * names the exports that the next run creates again.
   */
  async freeze(name, input, more = {}) {
    console.log(`Freezing ${name}`);
    const history = await historyOf(this.#command, input);
    const objects = await liveObjects();
    const found = await snapshot(this.#component, objects, this.#uids);
    const frozen = withPlaceholders({ input, exportsFile: this.#lastExports, history, ...found }, objects);
    const component = this.#component;
    return async (exports) => {
      const remaining = pemsIn([await liveSecrets(), exports]);
      // A bundle may hold a CA of this bed, which no other bed has.
      const ofBed = pemsIn(Object.values(clusters).map(({ ca }) => ca.crt));
      const kept = [...pemsIn(frozen).keys()].filter((each) => remaining.has(each) && !ofBed.has(each));
      this.scenarios[name] = { component, ...more, ...frozen, exports: withPlaceholders(exports, objects), kept };
    };
  }

  /** Freezes the clusters, and lets one reconcile go on from there. Returns its exports. */
  async freezeAndReconcile(name, input, more) {
    const conclude = await this.freeze(name, input, more);
    const exports = await this.succeed(["reconcile"], input);
    await conclude(exports);
    return exports;
  }
}
