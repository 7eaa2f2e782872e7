import { servedChain, type FoundCertificate } from "../../../credentials/index.ts";
import type { Credential, ObserveContext } from "../../../operation/index.ts";
import { readControlPlaneCredentials } from "../control-plane/index.ts";
import type { Settings } from "../settings.ts";
import { titledChains, type GardenerState } from "../state.ts";

/** For `status` when there is no plan: when each certificate and token expires. */
export function readCredentials(settings: Settings, context: ObserveContext<GardenerState>): Promise<Credential[]> {
  const ofGarden = titledChains(context.state?.virtualGarden).flatMap(({ titles, chain }) =>
    (["ca", "tls", "client"] as const).map((slot): FoundCertificate => ({
      name: titles[slot] ?? "",
      kind: slot === "ca" ? "ca" : "certificate",
      crt: servedChain(chain)[slot]?.crt,
    })),
  );
  return readControlPlaneCredentials(settings, context, ofGarden);
}
