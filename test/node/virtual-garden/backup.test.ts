import { backupScenarios } from "./backups.ts";
import { describeGarden } from "./landscape.ts";
import { startObjectStore } from "./object-store.ts";

describeGarden("backups of a garden that Groundwork deploys", () => {
  const shared = {};
  before(async () => (shared.store = await startObjectStore()));
  after(() => shared.store.stop());

  backupScenarios(shared);
});
