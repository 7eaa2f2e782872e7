import { signerOf } from "../../credentials/index.ts";
import type { GardenAccessNow, GardenForPods } from "../../gardener-api/index.ts";
import { Findings } from "../../imports/index.ts";
import type { ClusterReader } from "../../kube/index.ts";
import { VIRTUAL_GARDEN } from "./common/names.ts";
import { readSecretKey } from "./common/secrets.ts";
import { observeAddress } from "./control-plane/index.ts";
import { API_SERVER_HOST, SERVER_TRUST, SERVICE_ACCOUNT_KEYS } from "./kube-apiserver/index.ts";
import type { Settings } from "./settings.ts";

async function readDeployed(runtime: ClusterReader): Promise<GardenAccessNow> {
  const [ca, key] = await Promise.all([
    readSecretKey(runtime, { name: SERVER_TRUST, key: "ca.crt" }),
    readSecretKey(runtime, SERVICE_ACCOUNT_KEYS),
  ]);
  return { address: { server: `https://${API_SERVER_HOST}`, ca }, signer: signerOf(key, undefined) };
}

/** The pods of the later parts reach the garden as Gardener's own programs do. Undefined in a single cluster. */
export function gardenForPods(settings: Settings): GardenForPods | undefined {
  if (settings.garden !== VIRTUAL_GARDEN) return undefined;
  const isDeployed = settings.kubeApiServer !== undefined;
  const { type, expirationSeconds } = settings.imports.virtualGarden.credentials;
  const readGiven: GardenForPods["read"] = async (runtime, garden) => ({
    // The control plane reports the faults of this address itself.
    address: await observeAddress(settings, runtime, garden, new Findings()),
    signer: undefined,
  });
  return {
    isDeployed,
    tokenRequest: type === "tokenRequest" || (type === undefined && isDeployed),
    expirationSeconds,
    read: isDeployed ? readDeployed : readGiven,
  };
}
