// Spare addresses of the node. They exist only in its network namespace.
import { execFileSync } from "node:child_process";

/** What the load balancer's stand-in reports, and where the gateway's stand-in listens. */
export const GATEWAY_ADDRESS = "172.18.255.224";

/** Gives the node this address, and gives the function that takes it away. */
export function addAddress(address) {
  const ip = (verb) => execFileSync("ip", ["address", verb, `${address}/32`, "dev", "lo"]);
  ip("replace");
  return () => ip("delete");
}
