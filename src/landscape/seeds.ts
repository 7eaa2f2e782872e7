import type { V1ConfigMap } from "@kubernetes/client-node";
import type { Settings as GardenerSettings } from "../components/gardener/settings/index.ts";
import type { GardenerState } from "../components/gardener/state/index.ts";
import { readRecord, RECORD } from "../components/gardener/state/record.ts";
import { CORE } from "../components/gardenlet/names.ts";
import type { Settings } from "../components/gardenlet/settings/index.ts";
import { Findings, type Finding } from "../imports/findings.ts";
import type { ClusterAccess } from "../imports/kubeconfig/index.ts";
import { ignoring } from "../kube/errors.ts";
import { describeRef } from "../kube/objects.ts";
import type { Foundation, Part } from "../operation/parts/list.ts";
import type { RunInput } from "../operation/session/session.ts";

export function partNameOf({ settings }: RunInput): string {
  return `seed/${(settings as Settings).seed}`;
}

/** What no entry can tell alone. Those that are at fault themselves are undefined. */
export function checkSeeds(
  seeds: readonly (RunInput | undefined)[],
  { needsServer, runtime }: { needsServer: boolean; runtime: ClusterAccess },
): Finding[] {
  const taken = new Map<string, number>();
  return seeds.flatMap((input, index) => {
    if (!input) return [];
    const { seed, server, credentials } = input.settings as Settings;
    const findings = new Findings(input.locate);
    const claim = (what: string, path: Finding["path"], remedy: string): void => {
      if (taken.has(what)) findings.error(path, `${what} is also that of seeds[${taken.get(what)}]; ${remedy}`);
      else taken.set(what, index);
    };
    const address = input.clusters.seed?.cluster.server;
    claim(`the name ${seed}`, ["componentConfiguration", "seedConfig", "metadata", "name"], "each Seed needs its own");
    claim(
      `the cluster ${address}`,
      ["seedCluster"],
      "a cluster runs one gardenlet, and an entry without seedCluster is in the runtime cluster",
    );
    for (const { ref, filledFrom } of credentials) {
      if (filledFrom) claim(describeRef(ref), [filledFrom], "give it once, or put it into gardenContents");
    }
    if (needsServer && server === undefined && address !== runtime.cluster.server) {
      findings.error(
        ["gardenServer"],
        "is required, because the virtual garden has no name outside the runtime cluster; or expose it, with virtualGarden.kubeAPIServer.dnsAccessDomain",
      );
    }
    return findings.errors;
  });
}

export function foundationOf(part: Part, { garden }: GardenerSettings): Foundation {
  return {
    part,
    cluster: garden,
    serves: { apiVersion: CORE, kind: "Seed" },
    isInstalled: (state) => (state as GardenerState).deleting !== true,
    identityIn: async (cluster) => readRecord(await cluster.get<V1ConfigMap>(RECORD).catch(ignoring(403)))?.identity,
  };
}
