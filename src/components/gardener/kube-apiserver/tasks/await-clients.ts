import { GARDEN_CLIENT_LABEL, HELD_CREDENTIALS } from "../../../../gardener-api/index.ts";
import { deploymentReadiness, describeRef, listIfAllowed, listSome, refOf, type Live } from "../../../../kube/index.ts";
import type { Task } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";

const CLIENTS = { apiVersion: "apps/v1", kind: "Deployment", namespace: NAMESPACE, labelSelector: GARDEN_CLIENT_LABEL };

/** Stops a rotation until the pods of the later parts hold the CAs and keys with these fingerprints. */
export function awaitClientsTask(fingerprints: readonly string[]): Task<unknown> {
  const holdsAll = (live: Live): boolean => {
    const held = live.metadata.annotations?.[HELD_CREDENTIALS]?.split(" ") ?? [];
    return fingerprints.every((one) => held.includes(one)) && deploymentReadiness(live).state === "ready";
  };
  return {
    title: "Check the credentials of the extensions' admission",
    run: async (context) => {
      // A user who may not list Deployments cannot have installed such a part.
      const clients = (await listIfAllowed(context.read("runtime"), CLIENTS)) ?? [];
      const late = clients.filter((live) => !holdsAll(live));
      if (late.length === 0) return;
      const names = late.map((live) => describeRef(refOf(live)));
      const parts = new Set(late.map(({ metadata }) => metadata.labels?.[GARDEN_CLIENT_LABEL]));
      return {
        pending:
          `Go on with the rotation: the pods of ${listSome(names, 5)} do not have the new credentials yet. ` +
          `Run again, with the part ${[...parts].join(" and ")}.`,
      };
    },
  };
}
