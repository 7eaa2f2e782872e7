import type { Imports } from "../../../schemas/gardener/types.ts";
import type { Component, DeployedCluster, DiagnosisRules } from "../../operation/index.ts";
import { decide } from "./decide/index.ts";
import { GENERATED_IDENTITY } from "./decide/credentials/identity.ts";
import { readRestored } from "./decide/credentials/restore.ts";
import { deletion } from "./deletion.ts";
import { diagnosis } from "./diagnosis/index.ts";
import { exportsOwner } from "./exports-owner.ts";
import { HOME } from "./names.ts";
import { readCredentials } from "./observe/expiries.ts";
import { observe, type Observed } from "./observe/index.ts";
import { checkInlineExpiry, gardenerFormat, type Settings } from "./settings/index.ts";
import { starter } from "./starter.ts";
import type { GardenerState } from "./state/index.ts";
import { readRestoredGarden } from "./virtual-garden/exports.ts";
import { DEPLOYED_GARDEN } from "./virtual-garden/reach.ts";

export const gardener: Component<Imports, Settings, Observed, GardenerState> & { diagnosis: DiagnosisRules } = {
  ...gardenerFormat,
  starter,
  home: () => HOME,
  deploys: ({ deployed }): Record<string, DeployedCluster> => (deployed?.kubernetes ? { second: DEPLOYED_GARDEN } : {}),
  advice: { withoutState: "with the last exports under restoreFrom", withoutFixedUser: "platformAssignsUser: true" },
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
