import { toYaml } from "../../src/imports/document/yaml.ts";
import { InputError } from "../../src/imports/findings.ts";
import { partsOf } from "../../src/operation/chain/parts.ts";
import { renderChain } from "../../src/operation/chain/reading.ts";
import { clusterCalled, clusterNames, labelOf, releasedName } from "../../src/operation/clusters.ts";
import type { Component } from "../../src/operation/component.ts";
import { kindOf } from "../../src/operation/failure.ts";
import { renderChainJson, renderJson, valuesOf } from "../../src/operation/reports/json.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { awaitChain } from "../input.ts";

const OFFLINE_HINT = "--offline takes every cluster for empty, so it finds no object that the imports refer to.";

export async function renderCommand(context: Context): Promise<number> {
  const { cluster: only, showSecrets = false, offline = false, output } = context.flags;
  const { chain } = await awaitChain(context, { offline });
  const chosen = (format: Component): string[] =>
    clusterNames(format).filter((name) => only === undefined || name === clusterCalled(format, only));
  const formats = [...new Set(partsOf(chain).map(({ input }) => input.format))];
  if (formats.flatMap(chosen).length === 0) {
    const names = [...new Set(formats.flatMap(clusterNames))].join(" or ");
    throw new InputError([{ path: ["--cluster"], message: `must be ${names} for ${formats[0]?.name}` }]);
  }
  const results = await renderChain(chain, { ...runOptions(context), showSecrets, offline }).catch((error: unknown) => {
    if (offline && kindOf(error) !== "deadline") context.log.reporter.warn(OFFLINE_HINT);
    throw error;
  });

  const documents = valuesOf(results).flatMap(({ name, component: format, value }) => {
    // Through JSON, so that the text is exactly what would be sent.
    const objects = renderJson(format, value);
    return chosen(format).flatMap((id) => {
      const comment = (chain.foundation ? `${name}: ` : "") + labelOf({ format }, id);
      return objects[releasedName(format, id)]?.map((object) => ({ comment, object })) ?? [];
    });
  });
  context.print(
    output === "json"
      ? JSON.stringify(renderChainJson(chain, results, chosen), null, 2)
      : documents
          .map(({ comment, object }) => `---\n# ${comment}\n${toYaml(object)}`)
          .join("")
          .trimEnd(),
  );
  return EXIT.done;
}
