// kube-apiservers publish their CAs for aggregated API servers, and only ever add to that list.
import type { V1ConfigMap } from "@kubernetes/client-node";
import { certificatesIn } from "../../../../credentials/index.ts";
import type { Task } from "../../../../operation/index.ts";
import { PUBLISHED_TRUST } from "../names.ts";

export interface Published {
  "client-ca-file": string;
  "requestheader-client-ca-file": string;
}

export function publishesMore(live: Pick<V1ConfigMap, "data"> | undefined, trusted: Published): boolean {
  return (Object.entries(trusted) as [string, string][]).some(([key, bundle]) =>
    certificatesIn(live?.data?.[key]).some(({ pem }) => !bundle.includes(pem)),
  );
}

/** Once no kube-apiserver is left that would add them again. */
export function withdrawTask(trusted: Published): Task<unknown> {
  return {
    title: "Take the former CAs from the aggregated API servers",
    effects: [{ cluster: "second", ref: PUBLISHED_TRUST, action: "change" }],
    run: async (context) => {
      const live = await context.read("second").get(PUBLISHED_TRUST);
      if (live)
        await context.write("second").patch(live, {
          metadata: { resourceVersion: live.metadata.resourceVersion },
          data: trusted,
        });
    },
  };
}
