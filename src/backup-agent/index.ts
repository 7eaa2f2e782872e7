// What a run may use of the backup agent. The agent itself runs in pods, and starts at main.ts.
export * from "./protocol.ts";
export { agentScript } from "./script.ts";
