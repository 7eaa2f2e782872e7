import type { Imports } from "../../../schemas/hosted-cluster-config-operator/types.ts";
import { HOSTED_CLUSTER, type Component } from "../../operation/index.ts";
import { describeFailure } from "./decide/failure.ts";
import { decide } from "./decide/index.ts";
import { deletion } from "./deletion.ts";
import { exportsOwner } from "./exports.ts";
import { BLOCK, NAME } from "./names.ts";
import { readCredentials } from "./observe/expiries.ts";
import { observe, type Observed } from "./observe/index.ts";
import { configure, type Settings } from "./settings.ts";
import { starter } from "./starter.ts";
import type { State } from "./state.ts";

export const hostedClusterConfigOperator: Component<Imports, Settings, Observed, State> = {
  name: NAME,
  block: BLOCK,
  configure,
  starter,
  clusters: { second: HOSTED_CLUSTER },
  home: ({ namespace }) => ({ name: NAME, namespace }),
  advice: { withoutFixedUser: `${BLOCK}.defaultSecurityContext: false` },
  waves: ["prerequisites", "identity", "operator"],
  observe,
  decide,
  deletion,
  exportsOwner,
  status: { readCredentials, describeFailure },
};
