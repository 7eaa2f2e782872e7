// The first part of a landscape. It provides the garden to all other parts.
import type { V1ConfigMap } from "@kubernetes/client-node";
import {
  gardener,
  providedBy,
  type Settings,
  type GardenerState,
  readRecord,
  RECORD,
} from "../../components/gardener/index.ts";
import { SEED } from "../../gardener-api/index.ts";
import { NOWHERE } from "../../imports/kubeconfig/given.ts";
import { ignoring } from "../../kube/errors.ts";
import type { LaterParts } from "../../operation/model/later-parts.ts";
import type { Foundation, Part } from "../../operation/parts/list.ts";
import type { RunInput } from "../../operation/session/session.ts";
import type { ControlPlaneOutputs } from "../model/outputs.ts";

/** `input` is undefined if the imports have an error. The later parts are still checked, with placeholders. */
export function outputsOf(input: RunInput | undefined): ControlPlaneOutputs {
  const settings = input?.settings as Settings | undefined;
  const { runtime = NOWHERE, second } = input?.clusters ?? {};
  const deployed = settings && gardener.deploys?.(settings).second;
  return {
    runtime,
    garden: deployed ? NOWHERE : (second ?? runtime),
    deployed,
    settings: settings && providedBy(settings),
  };
}

export function controlPlanePart(input: RunInput, later: Omit<LaterParts, "cluster">): Part {
  const { garden } = input.settings as Settings;
  return { name: "control-plane", input: { ...input, laterParts: { ...later, cluster: garden } } };
}

export function foundationOf(part: Part): Foundation {
  return {
    part,
    cluster: (part.input.settings as Settings).garden,
    serves: SEED,
    isInstalled: (state) => (state as GardenerState).deleting !== true,
    restores: (settings) => {
      const { imports, etcd } = settings as Settings;
      return (imports.restoreFrom ?? etcd?.given.restore) !== undefined;
    },
    identityIn: async (garden) => readRecord(await garden.get<V1ConfigMap>(RECORD).catch(ignoring(403)))?.identity,
  };
}
