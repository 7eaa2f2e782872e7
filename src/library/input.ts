import { valueAt } from "../imports/document/field-access.ts";
import { Findings } from "../imports/findings.ts";
import type { GivenContent } from "../imports/sealed/index.ts";
import { loadParts } from "../landscape/load.ts";
import { narrowed, type Parts } from "../operation/parts/list.ts";
import type { OperationOptions } from "./api.ts";
import { accessOf, trusting } from "./client.ts";

const HOME_TARGETS = ["runtimeCluster", "seedCluster", "gardenCluster"];

/** The content of a file, as text or bytes. Exports may also be the object that an earlier call has given. */
function contentOf(name: string, given: string | object | undefined): GivenContent | undefined {
  if (given === undefined) return undefined;
  const content = typeof given === "string" || given instanceof Uint8Array ? given : JSON.stringify(given);
  return { name: `the option ${name}`, read: async () => Buffer.from(content) };
}

/** Loads and checks the input. `offline` means that no cluster will be contacted. Throws an `InputError`. */
export async function readParts(options: OperationOptions<object>, offline: boolean): Promise<Parts> {
  const { runtimeClient, virtualGardenClient, virtualGardenCA, imports, only } = options;
  const overlays = (options.overlays ?? []).filter((overlay) => overlay !== undefined);
  const findings = new Findings();
  // The caller may have filtered the list down to nothing. That must not be taken to mean every part.
  if (only !== undefined && (!Array.isArray(only) || only.length === 0)) {
    findings.error(["only"], "must be a list of at least one part; leave it out to work on all parts");
  }
  const given = (name: "runtimeClient" | "virtualGardenClient" | "gardenClient" | "hostedClient") => {
    const client = options[name];
    return client && accessOf(client, name, findings);
  };
  const hasTarget = [imports, ...overlays].some((one) => HOME_TARGETS.some((name) => valueAt(one, [name])));
  if (!runtimeClient && !hasTarget && !offline)
    findings.error(["runtimeClient"], "must be a KubeConfig of @kubernetes/client-node");
  const virtual = given("virtualGardenClient");
  const trusted =
    virtual && virtualGardenCA?.length ? trusting(virtual, virtualGardenCA, "virtualGardenCA", findings) : virtual;
  if (virtualGardenCA?.length && !virtualGardenClient) findings.error(["virtualGardenCA"], "needs virtualGardenClient");
  if (virtualGardenClient && valueAt(imports, ["virtualGarden", "enabled"]) === false) {
    findings.error(["virtualGarden", "enabled"], "is false, but virtualGardenClient is given; remove one of them");
  }
  const needsImages = ![imports, ...overlays].some(
    (one) => valueAt(one, ["version"]) ?? valueAt(one, ["gardenContents"]),
  );
  if (!options.componentDescriptorPath && needsImages) findings.error(["componentDescriptorPath"], "is required");
  const clusters = {
    runtime: given("runtimeClient"),
    garden: trusted ?? given("gardenClient"),
    hosted: given("hostedClient"),
  };
  findings.throwIfErrors();

  const parts = await loadParts({
    imports: { value: imports },
    overlays: [...overlays, ...(trusted ? [{ virtualGarden: { enabled: true } }] : [])].map((value) => ({ value })),
    restoreFrom: contentOf("restoreFrom", options.restoreFrom),
    ageIdentity: contentOf("ageIdentity", options.ageIdentity),
    refusedWhere: "through the library",
    descriptorPath: options.componentDescriptorPath,
    allow: {
      unknownFields: options.allowUnknownFields ?? false,
      unsupportedVersion: options.allowUnsupportedVersion ?? false,
      downgrade: options.allowDowngrade ?? false,
    },
    clusters,
    givenAs: (name) => (name === "garden" && trusted ? "virtualGardenClient" : `${name}Client`),
    offline,
  });
  return narrowed(parts, only, "only");
}
