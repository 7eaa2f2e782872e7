import { contradicts, InputError, isVersion, parseImage, releaseOf } from "../../../../imports/index.ts";
import { mainContainer } from "../../../../kube/index.ts";
import { ROLES } from "../../control-plane/index.ts";
import type { RunningChart } from "./chart.ts";
import { unlessEmpty, type ImportsBlock } from "./described.ts";

export type PublishedImages = (version: string) => Record<string, string>;

function versionOf(image: string, given: string | undefined): string {
  const tag = parseImage(image)?.tag;
  const refuse = (message: string) => new InputError([{ path: ["--version"], message }]);
  if (given !== undefined && contradicts(tag, given)) {
    throw refuse(`is ${given}, and the API server runs ${tag}; adopt that version, and upgrade afterwards`);
  }
  const version = given ?? (tag !== undefined && isVersion(tag) ? releaseOf(tag) : undefined);
  if (version === undefined) throw refuse(`is required, because the image ${image} names no version`);
  return version;
}

/** The version, the images that are not its published ones, and how they are pulled. */
export function describeRelease(
  { deployments }: RunningChart,
  given: string | undefined,
  published: PublishedImages,
): ImportsBlock {
  const { image = "", imagePullPolicy } = mainContainer(deployments.apiserver) ?? {};
  const version = versionOf(image, given);
  const usual = published(version);
  const running = ROLES.map((role) => [role, mainContainer(deployments[role])?.image] as const);
  const images = unlessEmpty(Object.fromEntries(running.filter(([role, reference]) => reference !== usual[role])));
  const secrets = ROLES.flatMap((role) => deployments[role]?.spec?.template.spec?.imagePullSecrets ?? []);
  const imagePullSecrets = unlessEmpty([...new Set(secrets.map(({ name }) => name))].map((name) => ({ name })));
  return {
    fields: { version, images, imagePullPolicy, imagePullSecrets },
    advice: images
      ? ["Not all images are the published ones. At an upgrade, change images together with version."]
      : [],
  };
}
