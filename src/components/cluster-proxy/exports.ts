import { isIPv6 } from "node:net";
import type { Exports } from "../../../schemas/cluster-proxy/types.ts";
import type { Condition } from "../../operation/index.ts";
import { expiryOf, formatTime } from "../../pki/index.ts";
import type { Expiries } from "./decide/status.ts";
import { PROXY_PORT } from "./names.ts";
import type { StageInput } from "./objects/index.ts";

export function exportsOf(
  { proxy, certificates, step, resolution }: StageInput,
  address: string | undefined,
  conditions: Condition[],
  expiries: Expiries,
): Omit<Exports, "pending"> {
  const { namespace, server, entrypoint, secretNames } = proxy.configuration;
  return {
    proxyEndpoint: `${server.serviceName}.${namespace}:${PROXY_PORT}`,
    ...(address !== undefined && { agentEndpoint: `${isIPv6(address) ? `[${address}]` : address}:${entrypoint.port}` }),
    caCertificate: step.trusted,
    clientSecretRef: { name: secretNames.proxyClient, namespace },
    certificateExpiries: {
      signer: formatTime(expiryOf(certificates.signer.crt)),
      ...Object.fromEntries(Object.entries(expiries).map(([id, time]) => [id, formatTime(time)])),
    },
    conditions: conditions.map(({ type, status, reason = "", message = "" }) => ({ type, status, reason, message })),
    serviceResolvers: resolution.exports,
  };
}
