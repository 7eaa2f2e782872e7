import { CONFLICT_ATTEMPTS, hasStatus, type Live } from "../../../kube/index.ts";
import type { TaskContext } from "../../../operation/index.ts";
import { namespaceRef } from "../project-namespace.ts";

/** Merges metadata into the live namespace, if it exists. `metadataFor` returns undefined if no change is needed. */
export async function patchNamespace(
  context: TaskContext<unknown>,
  name: string,
  metadataFor: (live: Live) => object | undefined,
): Promise<void> {
  const place = { cluster: "garden", ref: namespaceRef(name) };
  for (let attempt = 1; ; attempt++) {
    const live = await context.refresh(place);
    const metadata = live && metadataFor(live);
    if (!live || !metadata) return;
    try {
      const { resourceVersion } = live.metadata;
      await context.write("garden").patch(live, { metadata: { ...metadata, resourceVersion } });
      await context.refresh(place);
      return;
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
    }
  }
}
