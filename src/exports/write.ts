import { loadSchema } from "../../schemas/index.js";
import { toYaml } from "../imports/document/yaml.ts";
import { descriptorOf, descriptorSink } from "./open-file.ts";
import { withRemedy } from "./errors.ts";
import { pathSink } from "./file.ts";

export interface ExportsWriter {
  /** Why the exports cannot be read back from this path. If this is set, they do not count as exported. */
  notKept?: string;
  /** Unless `notKept` is set, the exports have been synced and read back when it returns. */
  write(exports: unknown, signal: AbortSignal): Promise<void>;
}

/** Throws if the exports do not fit the component's schema, which is a bug in Groundwork. The error quotes no value. */
export async function checkExports(componentName: string, exports: unknown): Promise<void> {
  const { validate } = await loadSchema(componentName, "exports");
  if (validate(JSON.parse(JSON.stringify(exports)))) return;
  const faults = (validate.errors ?? []).map(
    ({ instancePath, keyword, params }) => `${instancePath || "/"} fails ${keyword} ${JSON.stringify(params)}`,
  );
  throw new Error(`the exports of ${componentName} do not fit their schema: ${faults.join("; ")}`);
}

/**
 * Opens the exports path, and throws with the remedy if it cannot be written. Writes nothing yet, but creates a missing
 * folder. The exports are written as YAML, or as JSON if the path ends in `.json`.
 */
export async function exportsWriter(path: string, inputs: readonly string[] = []): Promise<ExportsWriter> {
  const sink = await withRemedy(path, async () => {
    const descriptor = descriptorOf(path);
    return descriptor === undefined ? pathSink(path, inputs) : descriptorSink(descriptor);
  });
  return {
    notKept: sink.notKept && `${path} ${sink.notKept}`,
    write: (exports, signal) => {
      const text = /\.json$/i.test(path) ? `${JSON.stringify(exports, null, 2)}\n` : toYaml(exports);
      return withRemedy(path, () => sink.write(text, signal));
    },
  };
}
