import { clockSpeed } from "../layout.ts";
import { MissingInput, podInput } from "./pod-input.ts";
import { podStatus, timestamp, unschedulableStatus } from "./pod-status.ts";

const retryInterval = 150;
/**
 * A running container is reported as this much older. Otherwise Groundwork would wait to see whether a new container
 * without a probe crashes.
 */
const headStart = 3_600_000;
const imageBehaviours = ["crash", "unpullable", "unschedulable", "unready"];

/** What runs in a pod that has no program. A container has `ready`, `log`, `exitCode` once ended, and `stop`. */
const idleContainer = () => ({ ready: true, log: "", stop() {} });
const crashedContainer = (log = "panic: the test bed was told to crash this container") => ({
  log: `${log}\n`,
  exitCode: 1,
  stop() {},
});

/** Takes one pod from scheduling to its removal, and writes its status on the way. */
export class PodWorker {
  #kubelet;
  #container;
  #previousLog;
  #reported;
  #wake = () => {};
  #woken = false;
  #gone = false;
  #bound = false;
  #restartAt = 0;
  #minReadySeconds;
  #status = { restartCount: 0, ready: false, created: Date.now(), readyChanged: Date.now() };

  constructor(kubelet, pod, address) {
    this.#kubelet = kubelet;
    this.pod = pod;
    this.address = address;
    this.path = `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}`;
  }

  get serving() {
    return this.#status.ready && !this.#gone && !this.pod.metadata.deletionTimestamp;
  }

  log(previous) {
    return previous ? this.#previousLog : (this.#container?.log ?? this.#previousLog);
  }

  update(pod) {
    if (pod) this.pod = pod;
    else this.#gone = true;
    this.wake();
  }

  wake() {
    this.#woken = true;
    this.#wake();
  }

  async run() {
    while (!this.#gone) {
      this.#woken = false;
      const step = this.pod.metadata.deletionTimestamp ? this.#terminate() : this.#advance();
      const pause = await step.catch((error) => {
        if (![404, 409].includes(error.status)) console.error(`${this.path}: ${error.message}`);
        return retryInterval;
      });
      if (this.#woken) continue;
      await new Promise((resolve) => {
        this.#wake = resolve;
        if (pause !== undefined) setTimeout(resolve, pause);
      });
    }
    await this.#container?.stop({ graceful: false });
  }

  /**
   * The latest rule that covers this pod. A rule does not cover pods that are older than the rule, unless it sets
   * `existing`.
   */
  #rule() {
    const { metadata, spec } = this.pod;
    const covers = ({ prefix, behaviour, existing, since }) =>
      metadata.name.startsWith(prefix) && (existing || behaviour === "lingering" || this.#status.created >= since);
    const tag = spec.containers[0].image.split("/").at(-1);
    return this.#kubelet.rules.findLast(covers) ?? { behaviour: imageBehaviours.find((word) => tag.includes(word)) };
  }

  async #terminate() {
    if (this.#rule().behaviour === "lingering") return;
    await this.#container?.stop({ graceful: true });
    const options = { gracePeriodSeconds: 0, preconditions: { uid: this.pod.metadata.uid } };
    if (this.pod.metadata.deletionGracePeriodSeconds !== 0)
      await this.#kubelet.client.request("DELETE", this.path, options);
  }

  /** Advances the pod as far as possible. Returns how long to wait before the next look, if a next look is needed. */
  async #advance() {
    const rule = this.#rule();
    const { client, nodeName } = this.#kubelet;
    if (!this.pod.spec.nodeName && !this.#bound) {
      if (rule.behaviour === "unschedulable") {
        return this.#write(
          unschedulableStatus(rule.message ?? "0/1 nodes are available: 1 Insufficient cpu.", this.#status.created),
        );
      }
      await client.request("POST", `${this.path}/binding`, {
        metadata: { name: this.pod.metadata.name },
        target: { name: nodeName },
      });
      this.#bound = true;
    }
    if (rule.behaviour === "crash" && this.#container && this.#container.exitCode === undefined) {
      await this.#container.stop({ graceful: false });
      this.#container = crashedContainer(rule.log);
    }
    if (!this.#container && Date.now() >= this.#restartAt) {
      if (rule.behaviour === "unpullable") {
        const message = `Back-off pulling image "${this.pod.spec.containers[0].image}"`;
        return this.#report({ waiting: { reason: "ImagePullBackOff", message } });
      }
      if (!(await this.#start(rule))) return retryInterval;
    }
    if (this.#container?.exitCode !== undefined) this.#recordExit();
    if (!this.#container) {
      const message = `back-off restarting failed container=${this.pod.spec.containers[0].name} pod=${this.pod.metadata.name}`;
      await this.#report({ waiting: { reason: "CrashLoopBackOff", message } });
      return Math.max(this.#restartAt - Date.now(), 0);
    }
    const ready = Boolean(this.#container.ready) && rule.behaviour !== "unready";
    return this.#reportRunning(ready, rule.behaviour !== "unhurried");
  }

  async #start(rule) {
    const { pod, address } = this;
    const { client, programFor } = this.#kubelet;
    const program = programFor(pod);
    try {
      const input = await podInput({ client, pod, address, withTokens: Boolean(program) });
      if (rule.behaviour === "crash") this.#container = crashedContainer(rule.log);
      else this.#container = (program ?? idleContainer)({ ...input, pod, address, changed: () => this.wake() });
    } catch (error) {
      if (!(error instanceof MissingInput)) throw error;
      // A kubelet reports a volume that it cannot mount only in an Event.
      const mounting = error.reason === "ContainerCreating";
      if (mounting) await this.#mountFailed(error.message);
      await this.#report({ waiting: { reason: error.reason, message: mounting ? undefined : error.message } });
      return false;
    }
    this.startedMs = Date.now();
    if (this.#status.lastState) this.#status.restartCount++;
    return true;
  }

  async #mountFailed(problem) {
    if (problem === this.mountProblem) return;
    this.mountProblem = problem;
    const { namespace, name, uid } = this.pod.metadata;
    await this.#kubelet.client.request("POST", `/api/v1/namespaces/${namespace}/events`, {
      metadata: { generateName: `${name}.` },
      involvedObject: { apiVersion: "v1", kind: "Pod", namespace, name, uid },
      type: "Warning",
      reason: "FailedMount",
      message: `MountVolume.SetUp failed: ${problem}`,
      lastTimestamp: timestamp(),
    });
  }

  #recordExit() {
    const { exitCode, log } = this.#container;
    this.#container = undefined;
    this.#previousLog = log;
    this.#status.lastState = {
      exitCode,
      reason: exitCode ? "Error" : "Completed",
      startedAt: timestamp(this.startedMs),
      finishedAt: timestamp(),
    };
    this.#restartAt = Date.now() + Math.min(10_000 * 2 ** this.#status.restartCount, 300_000) / clockSpeed;
  }

  /** Once the scaled minReadySeconds have passed, the Ready condition is dated back so that the controllers agree. */
  async #reportRunning(ready, hurried) {
    const state = { running: { startedAt: timestamp(this.startedMs - headStart) } };
    await this.#report(state, ready);
    if (!ready || !hurried) return;
    const minReady = (this.#minReadySeconds ??= await this.#ownersMinReadySeconds()) * 1000;
    const age = Date.now() - this.#status.readyChanged;
    if (age >= minReady) return;
    if (age < minReady / clockSpeed) return minReady / clockSpeed - age;
    this.#status.readyChanged -= minReady + 1000;
    await this.#report(state, ready);
  }

  async #ownersMinReadySeconds() {
    const { namespace, ownerReferences: [owner] = [] } = this.pod.metadata;
    const workload = owner && (await this.#kubelet.client.get(owner.kind, `${namespace}/${owner.name}`));
    return workload?.spec.minReadySeconds ?? 0;
  }

  #report(state, ready = false) {
    if (ready !== this.#status.ready) Object.assign(this.#status, { ready, readyChanged: Date.now() });
    const { pod, address } = this;
    return this.#write(
      podStatus({ ...this.#status, pod, address, hostAddress: this.#kubelet.controlPlane.address, state }),
    );
  }

  async #write(status) {
    if (JSON.stringify(status) === this.#reported) return;
    const patch = { metadata: { uid: this.pod.metadata.uid }, status };
    await this.#kubelet.client.request("PATCH", `${this.path}/status`, patch, {
      "content-type": "application/merge-patch+json",
    });
    this.#reported = JSON.stringify(status);
  }
}
