// What the shipper knows of its own progress, and the port at which it says so.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { log } from "../agent.ts";
import { messageOf } from "../failure.ts";
import type { Point, ShipperStatus } from "../protocol.ts";

const MOST_SIGHTINGS = 1000;

/** In the order in which their problems are reported. */
const ACTIVITIES = ["start", "check", "store", "watch", "snapshot"] as const;
type Activity = (typeof ACTIVITIES)[number];

export class Progress {
  gap: ShipperStatus["gap"];
  private stored: Required<Point> | undefined;
  private caughtUpAt: string | undefined;
  /** Revisions that etcd has had, and that the store may not have yet. */
  private sightings: { time: string; revision: number }[] = [];
  private readonly problems = new Map<Activity, string>();

  /** Until `noteStored`, nothing is known about the store. */
  reset(): void {
    this.stored = undefined;
    this.sightings = [];
    for (const activity of ACTIVITIES) if (activity !== "start") this.problems.delete(activity);
  }

  /** The point up to which the store can restore. */
  get point(): Required<Point> | undefined {
    return this.stored;
  }

  noteStored(point: Required<Point>): void {
    if (point.revision >= (this.stored?.revision ?? 0)) this.stored = point;
    this.catchUp();
  }

  /** Every write that etcd had answered at `time` is at or below `revision`. */
  noteSighting(time: string, revision: number): void {
    if (this.sightings.length >= MOST_SIGHTINGS) this.sightings.pop();
    this.sightings.push({ time, revision });
    this.catchUp();
  }

  noteProblem(activity: Activity, error: unknown): void {
    const message = messageOf(error);
    if (this.problems.get(activity) !== message) log(message);
    this.problems.set(activity, message);
  }

  noteSuccess(activity: Activity): void {
    this.problems.delete(activity);
  }

  status(): ShipperStatus {
    const problem = ACTIVITIES.map((activity) => this.problems.get(activity)).find(Boolean);
    return { now: new Date().toISOString(), caughtUpAt: this.caughtUpAt, stored: this.stored, gap: this.gap, problem };
  }

  private catchUp(): void {
    // A store that cannot be listed may have lost its files.
    if (!this.stored || this.problems.has("check")) return;
    const { revision } = this.stored;
    this.caughtUpAt = this.sightings.findLast((seen) => seen.revision <= revision)?.time ?? this.caughtUpAt;
    this.sightings = this.sightings.filter((seen) => seen.revision > revision);
  }
}

/** Only on the pod's loopback, which a port-forward reaches. */
export async function serveStatus(progress: Progress, port: number): Promise<Server> {
  const server = createServer((request, response) => {
    // A run adds a query with its timeout to every request.
    if (request.url?.split("?")[0] !== "/status") response.writeHead(404).end();
    else response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(progress.status()));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}
