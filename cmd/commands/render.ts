import { toYaml } from "../../src/imports/yaml.ts";
import { renderObjects } from "../../src/operation/inspect.ts";
import { labelOf } from "../../src/operation/session.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { awaitInput } from "../input.ts";

export async function renderCommand(context: Context): Promise<number> {
  const { cluster: only, showSecrets = false, output } = context.flags;
  const input = await awaitInput(context);
  const objects = await renderObjects(input, { ...runOptions(context), showSecrets });
  const clusters = (only ? [only] : (["runtime", "second"] as const)).map((id) => ({
    id,
    // Through JSON, so that the text is exactly what would be sent.
    objects: objects
      .filter(({ cluster }) => cluster === id)
      .map(({ object }) => JSON.parse(JSON.stringify(object)) as unknown),
  }));

  if (output === "json") {
    context.print(JSON.stringify(Object.fromEntries(clusters.map(({ id, objects }) => [id, objects])), null, 2));
  } else {
    const documents = clusters.flatMap(({ id, objects }) =>
      objects.map((object) => `---\n# ${labelOf(input, id)}\n${toYaml(object)}`),
    );
    context.print(documents.join("").trimEnd());
  }
  return EXIT.done;
}
