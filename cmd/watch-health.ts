import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../src/kube/errors.ts";
import { partsOf, type Parts, type Part } from "../src/operation/parts/list.ts";
import type { Component } from "../src/operation/model/component.ts";
import type { Change, Check, Credential } from "../src/operation/model/plan.ts";
import type { Reporter } from "../src/operation/model/reporter.ts";
import { usageError } from "./context.ts";
import { backupMetrics, expiryMetric, prometheusText, readyMetric, type Metric } from "./output/prometheus.ts";

class PartHealth {
  credentials: readonly Credential[] = [];
  checks: readonly Check[] = [];
  readonly #counts = { success: 0, failure: 0, repaired: 0, pending: 0 };
  lastSucceeded = false;
  #lastSuccessAt = 0;

  succeeded(changes: readonly Change[], pending: readonly string[]): void {
    this.#counts.success++;
    this.#counts.repaired += changes.filter(({ drifted }) => drifted).length;
    this.#counts.pending = pending.length;
    this.lastSucceeded = true;
    this.#lastSuccessAt = Math.floor(Date.now() / 1000);
  }

  failed(): void {
    this.#counts.failure++;
    this.lastSucceeded = false;
  }

  metrics(format: Component, importsValid: boolean): Metric[] {
    const { repaired, pending } = this.#counts;
    const results = (["success", "failure"] as const).map((result) => ({
      labels: { result },
      value: this.#counts[result],
    }));
    return [
      {
        name: "healthy",
        help: "1 if the last reconcile succeeded and the imports are valid.",
        samples: [{ value: this.lastSucceeded && importsValid }],
      },
      { name: "reconciles_total", help: "Reconciles by result.", type: "counter" as const, samples: results },
      {
        name: "repaired_objects_total",
        help: "Objects repaired after an edit or deletion.",
        type: "counter" as const,
        samples: [{ value: repaired }],
      },
      {
        name: "last_success_timestamp_seconds",
        help: "When a reconcile last succeeded.",
        samples: [{ value: this.#lastSuccessAt }],
      },
      { name: "pending_steps", help: "The number of remaining rotation steps.", samples: [{ value: pending }] },
      {
        name: "resident_memory_bytes",
        help: "The memory of this process.",
        samples: [{ value: process.memoryUsage.rss() }],
      },
      expiryMetric(this.credentials),
      ...backupMetrics(this.checks),
      // After a failed run, the checks are left over from an earlier run, so they are not reported.
      readyMetric(this.lastSucceeded ? this.checks : []),
    ];
  }
}

/** The state that `watch` reports to probes and to Prometheus. */
export class WatchHealth {
  importsValid = true;
  #parts: Parts;
  readonly #byPartName = new Map<string, PartHealth>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Sets the parts whose health is reported from now on. */
  expect(parts: Parts): void {
    this.#parts = parts;
  }

  of({ name }: Part): PartHealth {
    const health = this.#byPartName.get(name) ?? new PartHealth();
    this.#byPartName.set(name, health);
    return health;
  }

  get isLandscape(): boolean {
    return this.#parts.foundation !== undefined;
  }

  get ready(): boolean {
    return this.importsValid && partsOf(this.#parts).every((part) => this.of(part).lastSucceeded);
  }

  metrics(): string {
    const sources = partsOf(this.#parts).map((part) => ({
      labels: { component: part.input.format.name, ...(this.isLandscape && { part: part.name }) },
      metrics: this.of(part).metrics(part.input.format, this.importsValid),
    }));
    return `${prometheusText(sources)}\n`;
  }
}

function answer(path: string | undefined, health: WatchHealth): [status: number, text: string] {
  if (path === "/healthz") return [200, "ok\n"];
  if (path === "/readyz") return health.ready ? [200, "ok\n"] : [503, "not reconciled; see the log\n"];
  return path === "/metrics" ? [200, health.metrics()] : [404, "try /healthz, /readyz or /metrics\n"];
}

export async function serveHealth(address: string, health: WatchHealth, reporter: Reporter): Promise<Server> {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/.exec(address) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw usageError("--listen: give host:port, such as 127.0.0.1:8080, or :8080 for every address.");
  const server = createServer((request, response) => {
    const [status, text] = answer(request.url?.split("?")[0], health);
    response.writeHead(status, { "content-type": "text/plain; version=0.0.4; charset=utf-8" }).end(text);
  });
  await once(server.listen({ host: bracketed ?? (plain || undefined), port: Number(port) }), "listening").catch(
    (error: unknown) => {
      throw usageError(`--listen: ${messageOf(error)}`);
    },
  );
  const bound = server.address() as AddressInfo;
  reporter.info(
    `Serving /healthz, /readyz and /metrics on ${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`,
  );
  return server;
}
