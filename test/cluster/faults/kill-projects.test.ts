import { expect } from "chai";
import { controlPlane, parts, resetLandscape } from "../../bed/gardenlet/index.ts";
import { garden, writesDuring } from "../../bed/index.ts";
import { configMap, namespace, projectOf } from "../landscape/contents.ts";
import { killAfter, killTest } from "./kill.ts";

const { landscape } = parts;
const RUN = ["reconcile", "--only=contents"];
const more = (...objects) => ({ gardenContents: { objects: [configMap("a"), configMap("b"), ...objects] }, seeds: [] });

describe(`a killed run that drops Projects, with ${controlPlane}`, () => {
  before(async () => {
    await resetLandscape();
    await parts.controlPlane.succeed("reconcile");
  });

  killTest("the release of their namespaces", { writes: 6 }, async (n) => {
    const listed = namespace("garden-dev");
    await landscape.succeed(RUN, more(projectOf("garden", "garden"), projectOf("dev"), listed));
    const killed = await killAfter(n, RUN, landscape.input(more(listed)));
    await landscape.succeed(RUN, more(listed));
    expect(await garden.list("Project")).to.deep.equal([]);
    for (const name of ["garden", "garden-dev"]) {
      const { metadata } = await garden.get("Namespace", name);
      expect(metadata, name).to.not.have.any.keys("deletionTimestamp", "ownerReferences");
    }
    expect(await writesDuring(() => landscape.succeed(RUN, more(listed)))).to.deep.equal([]);
    return killed;
  });
});
