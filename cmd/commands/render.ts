import { toYaml } from "../../src/imports/document/yaml.ts";
import { InputError } from "../../src/imports/findings.ts";
import { partsOf } from "../../src/operation/parts/list.ts";
import { renderParts } from "../../src/operation/parts/reading.ts";
import { clusterForFlag, clusterNames, flagWordOf } from "../../src/imports/clusters.ts";
import { labelOf } from "../../src/operation/model/clusters.ts";
import type { Component } from "../../src/operation/model/component.ts";
import { kindOf } from "../../src/operation/model/failure.ts";
import { renderPartsJson, renderJson, valuesOf } from "../../src/operation/reports/json.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { readInput } from "../input.ts";

const OFFLINE_HINT = "--offline treats every cluster as empty, so objects that the imports refer to are not found.";

export async function renderCommand(context: Context): Promise<number> {
  const { cluster: only, showSecrets = false, offline = false, output } = context.flags;
  const { parts } = await readInput(context, { offline });
  const chosen = (format: Component): string[] =>
    clusterNames(format).filter((name) => only === undefined || name === clusterForFlag(format, only));
  const formats = [...new Set(partsOf(parts).map(({ input }) => input.format))];
  if (formats.flatMap(chosen).length === 0) {
    const names = [
      ...new Set(formats.flatMap((format) => clusterNames(format).map((name) => flagWordOf(format, name)))),
    ].join(" or ");
    throw new InputError([{ path: ["--cluster"], message: `must be ${names} for ${formats[0]?.name}` }]);
  }
  const results = await renderParts(parts, { ...runOptions(context), showSecrets, offline }).catch((error: unknown) => {
    if (offline && kindOf(error) !== "deadline") context.log.reporter.warn(OFFLINE_HINT);
    throw error;
  });

  const documents = valuesOf(results).flatMap(({ name, component: format, value }) => {
    // Convert to JSON first, so that the YAML shows exactly what would be sent.
    const objects = renderJson(format, value);
    return chosen(format).flatMap((id) => {
      const comment = (parts.foundation ? `${name}: ` : "") + labelOf({ format }, id);
      return objects[id]?.map((object) => ({ comment, object })) ?? [];
    });
  });
  context.print(
    output === "json"
      ? JSON.stringify(renderPartsJson(parts, results, chosen), null, 2)
      : documents
          .map(({ comment, object }) => `---\n# ${comment}\n${toYaml(object)}`)
          .join("")
          .trimEnd(),
  );
  return EXIT.done;
}
