// Freezes a built release into a folder of its own. ../README.md says how to run it.
import { resolve } from "node:path";
import { commandOf } from "../build.ts";
import { writeInterface, writeScenarios } from "../frozen.ts";
import { captureGardener } from "./gardener.ts";
import { captureInterface } from "./interface.ts";
import { captureLandscape } from "./landscape.ts";
import { captureOthers } from "./others.ts";
import { Recorder } from "./recorder.ts";

const [release, folder] = process.argv.slice(2);
if (!folder) throw new Error("Give the release's version, and the folder in which it was built.");
const root = resolve(folder);

const recorder = new Recorder(commandOf(root));
await captureGardener(recorder);
await captureLandscape(recorder);
await captureOthers(recorder);
writeScenarios(release, recorder.scenarios);
writeInterface(release, await captureInterface(root, recorder.scenarios));
process.exit();
