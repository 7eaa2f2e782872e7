// kube-apiservers publish their CAs for aggregated API servers, and only ever add to that list.
import type { V1ConfigMap } from "@kubernetes/client-node";
import { certificatesIn } from "../../../../credentials/index.ts";
import type { Task } from "../../../../operation/index.ts";
import type { ChainStep } from "../../common/chains.ts";
import { VIRTUAL_GARDEN } from "../../common/names.ts";
import { PUBLISHED_TRUST, type KubeChainName } from "../names.ts";

export interface PublishedTrust {
  "client-ca-file": string;
  "requestheader-client-ca-file": string;
}

export function trustToPublish({ clientCA, frontProxyCA }: Record<KubeChainName, ChainStep>): PublishedTrust {
  return { "client-ca-file": clientCA.serving.trust, "requestheader-client-ca-file": frontProxyCA.serving.trust };
}

/** Whether the live ConfigMap holds a CA that is no longer trusted. */
export function publishesMore(live: Pick<V1ConfigMap, "data"> | undefined, trusted: PublishedTrust): boolean {
  return (Object.entries(trusted) as [string, string][]).some(([key, bundle]) =>
    certificatesIn(live?.data?.[key]).some(({ pem }) => !bundle.includes(pem)),
  );
}

/** Removes the former CAs. It must run after the last kube-apiserver that would add them again has stopped. */
export function withdrawTask(trusted: PublishedTrust): Task<unknown> {
  return {
    title: "Take the former CAs from the aggregated API servers",
    effects: [{ cluster: VIRTUAL_GARDEN, ref: PUBLISHED_TRUST, action: "change" }],
    run: async (context) => {
      const live = await context.read(VIRTUAL_GARDEN).get(PUBLISHED_TRUST);
      if (live)
        await context.write(VIRTUAL_GARDEN).patch(live, {
          metadata: { resourceVersion: live.metadata.resourceVersion },
          data: trusted,
        });
    },
  };
}
