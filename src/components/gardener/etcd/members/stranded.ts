import type { NamedWave } from "../../common/waves.ts";
import type { Task } from "../../../../operation/index.ts";
import { unhealthyReason } from "./next-action.ts";
import { wayOut } from "./remedies.ts";
import { hasQuorum, isHealthy, readEtcdObjects, strandedMember, viewOf, type EtcdView } from "./view.ts";

const TITLE = "Check the member of etcd that had no node";

const task: Task<unknown> = {
  title: TITLE,
  async run(context) {
    const runtime = context.read("runtime");
    const view = await viewOf(runtime, await readEtcdObjects(runtime));
    if (strandedMember(view)) throw new Error(`All changes are rolled out, but etcd lacks a member. ${wayOut(view)}`);
    await context.waitUntil({}, async () => {
      const now = await viewOf(runtime, await readEtcdObjects(runtime));
      if (!hasQuorum(now)) return "etcd has no quorum";
      const member = now.members.find((one) => one.listed && !isHealthy(now, one));
      return member && unhealthyReason(member);
    });
  },
};

/** The run has not waited for such a member. It must not end as a success while the member is missing. */
export function strandedMemberWaves(found: EtcdView): NamedWave<"stranded-member">[] {
  return strandedMember(found) ? [{ name: "stranded-member", title: TITLE, task }] : [];
}
