import { InputError } from "../../src/imports/findings.ts";
import { toYaml } from "../../src/imports/document/yaml.ts";
import { clusterCalled, clusterNames, labelOf, releasedName } from "../../src/operation/clusters.ts";
import { renderObjects } from "../../src/operation/inspect.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { awaitInput } from "../input.ts";

export async function renderCommand(context: Context): Promise<number> {
  const { cluster: only, showSecrets = false, output } = context.flags;
  const input = await awaitInput(context);
  const { format } = input;
  const names = clusterNames(format);
  const chosen = only === undefined ? names : names.filter((name) => name === clusterCalled(format, only));
  if (chosen.length === 0) {
    throw new InputError([{ path: ["--cluster"], message: `must be ${names.join(" or ")} for ${format.name}` }]);
  }
  const objects = await renderObjects(input, { ...runOptions(context), showSecrets });
  const clusters = chosen.map((id) => ({
    id,
    // Through JSON, so that the text is exactly what would be sent.
    objects: objects
      .filter(({ cluster }) => cluster === id)
      .map(({ object }) => JSON.parse(JSON.stringify(object)) as unknown),
  }));

  if (output === "json") {
    context.print(
      JSON.stringify(
        Object.fromEntries(clusters.map(({ id, objects }) => [releasedName(format, id), objects])),
        null,
        2,
      ),
    );
  } else {
    const documents = clusters.flatMap(({ id, objects }) =>
      objects.map((object) => `---\n# ${labelOf(input, id)}\n${toYaml(object)}`),
    );
    context.print(documents.join("").trimEnd());
  }
  return EXIT.done;
}
