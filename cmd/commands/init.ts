import { dirname } from "node:path";
import { keyRemover } from "../../src/exports/without-keys.ts";
import { components } from "../../src/landscape/components.ts";
import { usageError, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { DEFAULT_IMPORTS, type InitResult } from "../init/files.ts";
import { initFromCluster } from "../init/from-cluster.ts";
import { writeIgnoreRules } from "../init/ignore-rules.ts";
import { initLandscape } from "../init/landscape.ts";
import { initWithDescriptor } from "../init/with-descriptor.ts";
import { escapeControls } from "../output/text.ts";

function write(context: Context, name: string): Promise<InitResult> {
  const { landscape, fromCluster } = context.flags;
  const component = components.find((one) => one.name === name);
  const starter = component?.starter;
  if (!starter) throw usageError(`There is no starting file for ${name}.`);
  if (!landscape && !fromCluster) return initWithDescriptor(context, component, starter);
  if (!starter.describe) throw usageError(`${landscape ? "--landscape" : "--from-cluster"}: applies only to Gardener`);
  return landscape
    ? initLandscape(context, component, starter)
    : initFromCluster(context, component, starter, starter.describe);
}

export async function initCommand(context: Context): Promise<number> {
  const { component = "gardener", imports = DEFAULT_IMPORTS, output } = context.flags;
  const written = await write(context, component);
  const { fields, needsAttention, secretFiles = [] } = written;
  const exportsKeys = (await keyRemover(component)) !== undefined;
  const ignored = await writeIgnoreRules(dirname(imports), { exportsKeys, secretFiles });
  const lines = written.lines.toSpliced(1, 0, ...ignored);
  const json = { result: "written", component, ...fields };
  context.print(
    output === "json" ? JSON.stringify(json, null, 2) : lines.map((line) => escapeControls(line)).join("\n"),
  );
  return needsAttention ? EXIT.attention : EXIT.done;
}
