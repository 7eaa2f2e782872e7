// The set-up that the gardenlet's cluster tests share.
import { runningPods } from "../../bed/gardener/installation.ts";
import { controllerRegistration } from "../../bed/gardener/landscape.ts";
import { parts, resetLandscape, startGardenlet } from "../../bed/gardenlet/index.ts";
import { garden, runtime } from "../../bed/index.ts";

export const gardenletPods = () => runningPods({ labelSelector: "role=gardenlet" });

/**
 * Gives the suite a new control plane with its contents, and a stand-in for the gardenlet's program. The tests build
 * on each other, so the suite stops at its first failure. Returns a function that gives the stand-in.
 */
export function withGardenAndStandIn(suite) {
  let standIn;
  suite.bail(true);
  before(async () => {
    await resetLandscape();
    await parts.controlPlane.succeed("reconcile");
    await parts.contents.succeed("reconcile");
    // The real API server refuses a Seed with `backup` unless these kinds are registered.
    const resources = ["BackupBucket", "BackupEntry"].map((kind) => ({ kind, type: "test" }));
    const { apiVersion, kind } = controllerRegistration;
    await garden.create({ apiVersion, kind, metadata: { name: "backups" }, spec: { resources } });
    standIn = startGardenlet(runtime, garden);
  });
  after(() => standIn.stop());
  return () => standIn;
}
