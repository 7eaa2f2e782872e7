import type { Imports } from "../../../../schemas/gardenlet/types.ts";
import type { Exposure } from "../../../gardener-api/index.ts";
import { isPlainUrl, type FieldPath, type Input } from "../../../imports/index.ts";
import { addressOf } from "../../../kube/index.ts";

export const CLUSTER_ADDRESS_FIELD = ["componentConfiguration", "gardenClientConnection", "gardenClusterAddress"];

/** Gardener takes `gardenClusterAddress` with or without a scheme. */
export function withScheme(address: string): string {
  return address.replace(/^(?!https?:)/, "https://");
}

export function hostOf(address: string): string | undefined {
  const url = withScheme(address);
  return URL.canParse(url) ? addressOf(new URL(url)).host : undefined;
}

export function checkAddresses({ imports, findings }: Input<Imports>, exposure: Exposure | undefined): void {
  const { gardenServer, componentConfiguration } = imports;
  if (gardenServer !== undefined && !isPlainUrl(gardenServer, ["https"])) {
    findings.error(["gardenServer"], "must be a URL such as https://api.garden.example.com");
  }
  const given: [FieldPath, string | undefined][] = [
    [["gardenServer"], gardenServer],
    [CLUSTER_ADDRESS_FIELD, componentConfiguration.gardenClientConnection.gardenClusterAddress],
  ];
  for (const [path, address] of given) {
    if (address === undefined || exposure?.sniHost === undefined || hostOf(address) !== exposure.sniHost) continue;
    findings.warn(
      path,
      "is the garden's sni.hostname. If that certificate is renewed under another CA, the Seed is locked out. Remove this field, or give a name under the garden's own CA",
    );
  }
}
