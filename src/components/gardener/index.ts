// Gardener's component. The files of this folder only compose the modules, which share one Lease and one stored state:
//
//   etcd/ <- kube-apiserver/ <- control-plane/ <- migration/
//
// A module may use the modules to its left, through their index.ts, and common/. order.ts says when each wave runs.
import type { Imports } from "../../../schemas/gardener/types.ts";
import type { Component, DeployedCluster, DiagnosisRules } from "../../operation/index.ts";
import { HOME, VIRTUAL_GARDEN } from "./common/names.ts";
import { checkInlineExpiry, GENERATED_IDENTITY, readRestored } from "./control-plane/index.ts";
import { decide } from "./decide.ts";
import { deletion } from "./deletion.ts";
import { diagnosis } from "./diagnosis.ts";
import { readCredentials } from "./keys/expiries.ts";
import { exportsOwner } from "./keys/exports-owner.ts";
import { readRestoredGarden } from "./keys/restored.ts";
import { DEPLOYED_GARDEN } from "./kube-apiserver/index.ts";
import { observe, type Observed } from "./observe.ts";
import { ALL_WAVES } from "./order.ts";
import { gardenerFormat, type Settings } from "./settings.ts";
import { starter } from "./starter.ts";
import type { GardenerState } from "./state.ts";

export * from "./actions/index.ts";
export { NAMESPACE } from "./common/names.ts";
export { readRecord, RECORD } from "./control-plane/index.ts";
export { providedBy, type Provided } from "./provides.ts";
export type { GardenerState, Settings };

export const gardener: Component<Imports, Settings, Observed, GardenerState> & { diagnosis: DiagnosisRules } = {
  ...gardenerFormat,
  starter,
  home: () => HOME,
  waves: ALL_WAVES,
  deploys: ({ kubeApiServer }): Record<string, DeployedCluster> =>
    kubeApiServer ? { [VIRTUAL_GARDEN]: DEPLOYED_GARDEN } : {},
  advice: { withoutState: "with the last exports in --restore-from", withoutFixedUser: "platformAssignsUser: true" },
  identity: {
    of: ({ identity }) => identity,
    imported: {
      of: ({ imports }) => imports.identity,
      generated: GENERATED_IDENTITY,
      wasAdopted: ({ installed }) => installed?.certificates.servers.apiserver?.current.ca.origin === "adopted",
    },
  },
  exportsOwner,
  validate: async (settings, findings) => {
    checkInlineExpiry(settings, findings, new Date());
    readRestored(settings, findings);
    await readRestoredGarden(settings.imports.restoreFrom, findings);
  },
  observe,
  decide,
  status: { readCredentials },
  deletion,
  diagnosis,
};
