import { isIPv6 } from "node:net";
import type { Exports } from "../../../schemas/cluster-proxy/types.ts";
import { certificatesIn } from "../../credentials/index.ts";
import { ownerWithoutKeys, type Condition, type ExportsOwner } from "../../operation/index.ts";
import { expiryOf, fingerprint, formatTime } from "../../pki/index.ts";
import type { StageInput } from "./decide/render.ts";
import type { Expiries } from "./decide/status.ts";
import { PROXY_PORT } from "./names.ts";
import type { Settings } from "./settings/index.ts";
import type { State } from "./state.ts";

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

/**
 * Finds the owner of exports from 0.2.0 and older, which have no owner mark. The state remembers every signer except
 * those that the user supplied.
 */
export const exportsOwner: ExportsOwner<Settings, State, Exports> = {
  ownerOf({ caCertificate }, run) {
    const { generated, known = [], trusted } = run.stored ?? {};
    const ours = [...known, ...certificatesIn(trusted).map(({ pem }) => fingerprint(pem))];
    const namesOurSigner = certificatesIn(caCertificate).some(({ pem }) => ours.includes(fingerprint(pem)));
    return ownerWithoutKeys(run, generated === undefined || namesOurSigner);
  },
};
