import type { Settings } from "../../components/gardenlet/index.ts";
import { Findings, type Finding } from "../../imports/findings.ts";
import { describeRef } from "../../kube/objects.ts";
import type { RunInput } from "../../operation/session/session.ts";
import type { ControlPlaneOutputs } from "../model/outputs.ts";

/** Finds entries that share a name, a cluster or a Secret, and those that could not reach the garden. */
export function checkSeeds(
  seeds: readonly (RunInput | undefined)[],
  { deployed, runtime }: ControlPlaneOutputs,
): Finding[] {
  const taken = new Map<string, number>();
  return seeds.flatMap((input, index) => {
    if (!input) return [];
    const { seed, server, exposure, credentials } = input.settings as Settings;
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
    if (deployed && server === undefined && !exposure && address !== runtime.cluster.server) {
      findings.error(
        ["gardenServer"],
        "is required, because the virtual garden has no name outside the runtime cluster; or expose it, with virtualGarden.kubeAPIServer.service",
      );
    }
    return findings.errors;
  });
}
