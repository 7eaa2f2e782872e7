import { isStream, readBytes } from "../src/imports/document/file.ts";
import type { GivenContent } from "../src/imports/sealed/index.ts";
import { scopeOf } from "../src/kube/abort.ts";
import { loadParts } from "../src/landscape/load.ts";
import { withConfirmations, narrowed, type Parts } from "../src/operation/parts/list.ts";
import { DeadlineError } from "../src/operation/model/failure.ts";
import { DEFAULT_TIMEOUT_MS } from "../src/operation/session/session.ts";
import { usageError, variable, type Context } from "./context.ts";
import { givenClusters, kubeconfigFiles } from "./kubeconfigs.ts";

export interface Input {
  parts: Parts;
  /** Every file that the input was read from, except those of `--restore-from` and `--age-identity`. */
  files: string[];
}

interface ReadOptions {
  /** True if no cluster will be contacted. */
  offline?: boolean;
  onRead?(path: string): void;
}

const WHERE_IMAGES_COME_FROM =
  "\nIf the imports have no version, also name the component descriptor with --component-descriptor or COMPONENT_DESCRIPTOR_PATH.";

/**
 * Landscaper sets OPERATION for every run. Its imports may come from other people, so they must not read our files or
 * variables.
 */
const isUnderLandscaper = (): boolean => variable("OPERATION") !== undefined;

export function importsPath({ flags }: Context): string | undefined {
  return flags.imports ?? variable("IMPORTS_PATH");
}

function descriptorPath({ flags }: Context): string | undefined {
  return flags.componentDescriptor ?? variable("COMPONENT_DESCRIPTOR_PATH");
}

const keyFiles = new Map<string, Promise<Buffer>>();

/** The file is read only once, also under `watch`: it may be a pipe, or be replaced by this command's own exports. */
function keyFile(name: string, file: string | undefined): GivenContent | undefined {
  if (file === undefined) return undefined;
  const read = (): Promise<Buffer> => {
    const content = keyFiles.get(file) ?? readBytes(file);
    keyFiles.set(file, content);
    return content;
  };
  return { name, file, read };
}

/** The files that flags and variables name, except the keys' files. */
export function inputFiles(context: Context): string[] {
  const { flags } = context;
  const named = [importsPath(context), descriptorPath(context), variable("TARGET_PATH"), ...(flags.overlay ?? [])];
  return [...named.filter((path) => path !== undefined), ...kubeconfigFiles(flags)];
}

async function readParts(context: Context, { offline, onRead }: ReadOptions): Promise<Parts> {
  const { flags } = context;
  const path = importsPath(context);
  if (!path)
    throw usageError(
      `Name the imports file with --imports or IMPORTS_PATH.${descriptorPath(context) ? "" : WHERE_IMAGES_COME_FROM}`,
    );
  const parts = await loadParts({
    imports: { path },
    overlays: flags.overlay?.map((overlay) => ({ path: overlay })),
    restoreFrom: keyFile("--restore-from", flags.restoreFrom),
    ageIdentity: keyFile("--age-identity", flags.ageIdentity),
    descriptorPath: descriptorPath(context),
    targetPath: variable("TARGET_PATH"),
    clusters: await givenClusters(flags),
    givenAs: (name) => (name === "runtime" ? "--kubeconfig" : `--${name}-kubeconfig`),
    variables: isUnderLandscaper() ? undefined : process.env,
    refusedWhere: "while OPERATION is set, as it is under Landscaper",
    only: flags.only,
    offline,
    onRead,
    allow: {
      unknownFields: flags.allowUnknownFields ?? false,
      unsupportedVersion: flags.allowUnsupportedVersion ?? false,
      downgrade: flags.allowDowngrade ?? false,
    },
  });
  return narrowed(withConfirmations(parts, flags.confirm, "--confirm"), flags.only, "--only");
}

/** Runs `read` until a signal or the deadline, because a pipe may never end and large imports take a while. */
export function readWithDeadline<T>(
  { flags, signal, log }: Context,
  files: string[],
  read: () => Promise<T>,
): Promise<T> {
  const streams = (): string[] => [...files, flags.restoreFrom ?? [], flags.ageIdentity ?? []].flat().filter(isStream);
  const pipes = (): string => streams().join(" and ") || "the input";
  const remedy = (): string => (streams().length > 0 ? "Check the program that writes it." : "Raise --timeout.");
  const { timeout = DEFAULT_TIMEOUT_MS } = flags;
  const scope = scopeOf(signal);
  scope.abortAfter(
    timeout,
    () => new DeadlineError(`The deadline of ${timeout / 1000} s passed while reading ${pipes()}. ${remedy()}`),
  );
  if (streams().length > 0) log.reporter.debug?.(`Reading ${pipes()}`);
  return new Promise<T>((resolve, reject) => {
    scope.signal.throwIfAborted();
    scope.signal.addEventListener("abort", () => reject(scope.signal.reason));
    read().then(resolve, reject);
  }).finally(scope.release);
}

export async function readInput(context: Context, options: ReadOptions = {}): Promise<Input> {
  const files = inputFiles(context);
  const known = new Set(files);
  const onRead = (path: string): void => {
    if (!known.has(path)) files.push(path);
    known.add(path);
    options.onRead?.(path);
  };
  return { parts: await readWithDeadline(context, files, () => readParts(context, { ...options, onRead })), files };
}
