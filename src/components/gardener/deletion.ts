import type { DeletionRules } from "../../operation/index.ts";
import {
  checkNoSeedsOrShoots,
  controlPlaneObjectsToPurge,
  controlPlaneTraces,
  gardenOf,
  gardenRegistrations,
  observeInstallation,
} from "./control-plane/index.ts";
import { checkSameModules } from "./deployed-garden.ts";
import { etcdObjectsToPurge, leftoverJobRemovals } from "./etcd/index.ts";
import { KUBE_API_SERVER_OBJECTS_TO_PURGE } from "./kube-apiserver/index.ts";
import type { Settings } from "./settings.ts";
import type { GardenerState } from "./state.ts";

export const deletion: DeletionRules<Settings, GardenerState> = {
  async traces(settings, context) {
    const traces = controlPlaneTraces(settings, await observeInstallation(settings, context));
    const stored = context.state?.virtualGarden;
    if (stored) checkSameModules(settings, { stored, restored: undefined, predecessor: undefined });
    return traces;
  },

  async guard(settings, context, leaving) {
    await checkNoSeedsOrShoots(gardenOf(context), await observeInstallation(settings, context), leaving?.objects);
  },

  // Without `--purge`, the identity and the keys stay, because etcd's data stays too.
  async plan(settings, context, { force, purge, unlisted }) {
    const { state, runtime } = context;
    const installation = await observeInstallation(settings, context);
    const alsoRemove = [
      ...(unlisted.length > 0 ? gardenRegistrations(settings) : []),
      ...(purge ? controlPlaneObjectsToPurge(settings, installation) : []),
      ...(settings.etcd ? await leftoverJobRemovals(runtime) : []),
      ...(purge && settings.etcd ? await etcdObjectsToPurge(runtime) : []),
      ...(purge && settings.kubeApiServer ? KUBE_API_SERVER_OBJECTS_TO_PURGE : []),
    ];
    if (!state) return { alsoRemove };
    const { installed, deleting: _deleting, ...lasting } = state;
    // The guard has shown that etcd holds no Seeds, unless `--force` has skipped it.
    const served = force && lasting.served;
    return {
      alsoRemove,
      stateWhileDeleting: installed && { ...state, deleting: true, served },
      stateAfter: purge ? undefined : { ...lasting, served: installed ? served : lasting.served },
    };
  },
};
