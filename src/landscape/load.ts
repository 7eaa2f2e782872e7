// A landscape is Gardener's imports with `gardenContents` or `seeds`: each of those is another component's imports.
import { gardenContents } from "../components/garden-contents/index.ts";
import { gardener } from "../components/gardener/index.ts";
import { providedBy } from "../components/gardener/provides.ts";
import type { Settings } from "../components/gardener/settings/index.ts";
import { gardenlet } from "../components/gardenlet/index.ts";
import type { Landscape as Provided } from "../components/gardenlet/settings/index.ts";
import { child, toValue, type Tree } from "../imports/document/tree.ts";
import { Findings, InputError, type Finding } from "../imports/findings.ts";
import { NOWHERE } from "../imports/kubeconfig/given.ts";
import type { MergedImports } from "../imports/layers/index.ts";
import { checkImports, readInput, type InputSource } from "../imports/load.ts";
import { tidyFindings } from "../imports/report.ts";
import { confirming, type Parts, type Part } from "../operation/parts/list.ts";
import type { Component } from "../operation/model/component.ts";
import type { RunInput } from "../operation/session/session.ts";
import { components } from "./components.ts";
import { installedParts } from "./installed-parts.ts";
import { checkSeeds, foundationOf, partNameOf } from "./seeds.ts";
import { splitLandscape, type Cut, type Landscape } from "./split.ts";

/** The import `confirm`, which every component has and only the engine reads. Its schema has been checked. */
function codesIn(tree: Tree): string[] {
  const given = child(tree, "confirm");
  return given ? [toValue(given) as string | string[]].flat() : [];
}

/** Notes what is wrong, so that all parts are reported at once. */
async function attempt(
  loading: Promise<RunInput>,
  errors: Finding[],
  moved = (one: Finding): Finding => one,
): Promise<RunInput | undefined> {
  try {
    return await loading;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    errors.push(...error.findings.map(moved));
    return undefined;
  }
}

async function loadPart(
  format: Component,
  { tree, pathOf }: Cut,
  source: InputSource,
  secrets: string[],
  errors: Finding[],
): Promise<RunInput | undefined> {
  const isOurs = ({ file, path }: Finding): boolean =>
    path.length > 0 && (file === undefined || file !== source.descriptorPath);
  const moved = (finding: Finding): Finding => (isOurs(finding) ? { ...finding, path: pathOf(finding.path) } : finding);
  const input = await attempt(checkImports({ format, tree, secrets, findings: new Findings() }, source), errors, moved);
  return (
    input && {
      ...input,
      confirm: codesIn(tree),
      warnings: input.warnings.map(moved),
      locate: (path) => ({ ...input.locate(path), path: pathOf(path) }),
    }
  );
}

function controlPlanePart(input: RunInput, later: readonly Part[]): Part {
  const { garden: cluster } = input.settings as Settings;
  const laterParts = { cluster, installedIn: installedParts, listed: later.map(({ name }) => name) };
  return { name: "control-plane", input: { ...input, laterParts } };
}

async function loadLandscape(
  merged: MergedImports<Component>,
  landscape: Landscape,
  source: InputSource,
  errors: Finding[],
): Promise<Parts> {
  const first = await attempt(checkImports({ ...merged, tree: landscape.controlPlane }, source), errors);
  const settings = first?.settings as Settings | undefined;
  const { runtime = NOWHERE, second: given } = first?.clusters ?? {};
  const deployed = settings && gardener.deploys?.(settings).second;
  const garden = deployed ? NOWHERE : (given ?? runtime);
  const { outsideServer, ...provided } = settings ? providedBy(settings) : { outsideServer: undefined };

  const load = async (
    format: Component,
    cut: Cut,
    name: string,
    more: Partial<InputSource>,
  ): Promise<RunInput | undefined> => {
    const input = await loadPart(
      format,
      cut,
      { ...source, givenAs: undefined, offline: false, ...more },
      merged.secrets,
      errors,
    );
    return input && { ...input, forwarded: deployed && { [name]: { host: runtime, deployed } } };
  };
  const contents =
    landscape.contents && (await load(gardenContents, landscape.contents, "garden", { clusters: { garden } }));
  const seeds: (RunInput | undefined)[] = [];
  for (const cut of landscape.seeds) {
    const sharesCluster = !child(cut.tree, "seedCluster");
    const own: Provided = { ...provided, sharesCluster, server: sharesCluster ? undefined : outsideServer };
    seeds.push(
      await load(gardenlet, cut, "garden", {
        clusters: { garden, seed: sharesCluster ? runtime : undefined },
        provided: own,
      }),
    );
  }
  errors.push(...checkSeeds(seeds, { needsServer: deployed !== undefined, runtime }));
  if (!first || !settings || errors.length > 0) throw new InputError(tidyFindings(errors, merged.secrets));

  const seedParts = seeds.flatMap((input) => (input ? { name: partNameOf(input), input, provided: "garden" } : []));
  const later = [
    contents ? [{ name: "contents", input: { ...contents, standalone: false }, provided: "garden" }] : [],
    seedParts,
  ];
  const part = controlPlanePart(first, later.flat());
  return { groups: [[part], ...later.filter(({ length }) => length > 0)], foundation: foundationOf(part, settings) };
}

async function loadAlone(merged: MergedImports<Component>, source: InputSource): Promise<Parts> {
  const input = await checkImports(merged, source);
  if (input.format === gardener) return { groups: [[controlPlanePart(input, [])]] };
  return {
    groups: [
      [{ name: input.format.name, input: { ...input, standalone: input.format === gardenContents || undefined } }],
    ],
  };
}

/** Reads and checks all input of all parts, without the network. Throws one `InputError` with everything that is wrong. */
export async function loadParts(source: InputSource): Promise<Parts> {
  const merged = await readInput(components, source);
  const findings = new Findings();
  const landscape = merged.format === gardener ? splitLandscape(merged.tree, findings) : undefined;
  const chain = landscape
    ? await loadLandscape(merged, landscape, source, findings.errors)
    : await loadAlone(merged, source);
  return confirming(chain, codesIn(merged.tree), "confirm");
}
