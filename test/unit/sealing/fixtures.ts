import { gardenerFormat } from "../../../src/components/gardener/settings.ts";
import { InputError } from "../../../src/imports/findings.ts";
import { loadInput } from "../../../src/imports/load.ts";
import { findAge } from "../../bed/host/binaries.ts";
import { merged } from "../../bed/merged.ts";
import { Archive } from "../../release/deployed/archive.ts";
import { descriptorFile, minimal } from "../gardener/inputs.ts";

/** For `before`. */
export async function useAge() {
  this.timeout(300_000);
  process.env.BED_AGE_DIR ||= await findAge();
}

const given = (name, content) =>
  content === undefined ? undefined : { name, file: "given.txt", read: async () => Buffer.from(content) };

/** The loaded input, or else `{ error }` with the text that a user would see. */
export function load({ imports = {}, exports, identity }) {
  return loadInput([gardenerFormat], {
    imports: { value: merged(minimal, imports) },
    descriptorPath: descriptorFile("v1.149.3"),
    allow: { unknownFields: false, unsupportedVersion: false },
    restoreFrom: given("--restore-from", exports),
    ageIdentity: given("--age-identity", identity),
  }).catch((error) => (error instanceof InputError ? { error: error.message } : Promise.reject(error)));
}

let garden;

/** The exports file and the state of a garden that Groundwork 0.2.0 has deployed. Each call gives a new state. */
export function deployedGarden() {
  if (!garden) {
    const archive = Archive.of("0.2.0");
    const [{ objects, exportsFile }] = Object.values(archive.moments);
    const secret = objects.find(({ kind, metadata }) => kind === "Secret" && metadata.name === "groundwork-gardener");
    garden = { text: archive.read(exportsFile).toString(), state: secret.stringData["state.json"] };
  }
  return { text: garden.text, state: JSON.parse(garden.state) };
}
