import { loadSchema } from "../../schemas/index.js";
import { toYaml } from "../imports/document/yaml.ts";
import { descriptorOf, descriptorSink } from "./open-file.ts";
import { explained } from "./errors.ts";
import { pathSink } from "./file.ts";

export interface ExportsWriter {
  /** Why what is written there cannot be read again, and so does not count as exported. */
  notKept?: string;
  /** Unless `notKept` is set, the exports have been synced and read back when it returns. */
  write(exports: unknown, signal: AbortSignal): Promise<void>;
}

/** Throws if the exports do not fit the component's schema, which is a fault of ours. It names no value. */
export async function checkExports(componentName: string, exports: unknown): Promise<void> {
  const { validate } = await loadSchema(componentName, "exports");
  if (validate(JSON.parse(JSON.stringify(exports)))) return;
  const faults = (validate.errors ?? []).map(
    ({ instancePath, keyword, params }) => `${instancePath || "/"} fails ${keyword} ${JSON.stringify(params)}`,
  );
  throw new Error(`the exports of ${componentName} do not fit their schema: ${faults.join("; ")}`);
}

/**
 * Throws, with the remedy, unless exports can be written there. Leaves nothing behind but a missing folder.
 * They are YAML, or JSON if the path ends in `.json`.
 */
export async function exportsWriter(path: string, inputs: readonly string[] = []): Promise<ExportsWriter> {
  const sink = await explained(path, async () => {
    const descriptor = descriptorOf(path);
    return descriptor === undefined ? pathSink(path, inputs) : descriptorSink(descriptor);
  });
  return {
    notKept: sink.notKept && `${path} ${sink.notKept}`,
    write: (exports, signal) => {
      const text = /\.json$/i.test(path) ? `${JSON.stringify(exports, null, 2)}\n` : toYaml(exports);
      return explained(path, () => sink.write(text, signal));
    },
  };
}
