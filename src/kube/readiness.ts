export type Readiness = { state: "ready" } | { state: "waiting" | "failed"; reason: string };
