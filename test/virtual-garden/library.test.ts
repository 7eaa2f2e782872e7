import { expect } from "chai";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runtime, temporaryFolder } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { clientOf, library, rejection } from "../cluster/library/library.ts";
import { reconcile } from "../node/scenario.ts";
import {
  describeGarden,
  gardenOf,
  landscape,
  notesIn,
  putNote,
  QUIET_SCHEDULE,
  smallest,
} from "../node/virtual-garden/landscape.ts";
import { descriptorOf } from "../node/virtual-garden/programs.ts";

const backup = { persistentVolumeClaim: "garden-backups", schedule: QUIET_SCHEDULE, verifySchedule: QUIET_SCHEDULE };
const withBackup = { virtualGarden: { etcd: { backup } } };

describeGarden("backups and restores through the library", () => {
  let operation, exports, to;

  before(async () => {
    ({ exports } = await landscape.succeed(reconcile, withBackup));
    const componentDescriptorPath = join(temporaryFolder(), "component-descriptor.json");
    writeFileSync(componentDescriptorPath, JSON.stringify(descriptorOf()));
    operation = library.newOperation({
      runtimeClient: clientOf(runtime),
      imports: merged(smallest, withBackup),
      componentDescriptorPath,
    });
  });

  it("takes a snapshot, lists it and verifies it", async () => {
    await putNote(await gardenOf(exports), "early");
    const { snapshot } = await operation.backupNow();
    to = snapshot.name;
    expect((await operation.listBackups()).snapshots.map(({ name }) => name)).to.include(to);
    const { result, reached } = await operation.verifyBackup({ to });
    expect([result, reached.revision]).to.deep.equal(["verified", snapshot.revision]);
  });

  it("restores only with the code of its plan", async () => {
    await putNote(await gardenOf(exports), "late");
    const { plan } = await operation.planRestore({ to });
    expect(await rejection(operation.restore({ to }))).to.include({ kind: "refused" });
    expect(await notesIn(await gardenOf(exports))).to.deep.equal(["early", "late"]);

    const { report } = await operation.restore({ to, confirm: plan.confirmation.code });
    expect(report).to.include({ result: "restored", snapshot: to });
    expect(await notesIn(await gardenOf(exports))).to.deep.equal(["early"]);
  });
});
