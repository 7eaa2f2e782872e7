import type {
  RbacV1Subject,
  V1ClusterRoleBinding,
  V1Service,
  V1ServiceAccountTokenProjection,
  V1ValidatingWebhookConfiguration,
} from "@kubernetes/client-node";
import { kubeconfigContents } from "../../../../credentials/index.ts";
import { BOOTSTRAPPER_ROLE } from "../../../../gardener-api/index.ts";
import { flagOf, sourceOfFile, volumeOfFile } from "../../../../kube/index.ts";
import { NAMESPACE, SEEDS_ROLE } from "../../common/names.ts";
import { readSecretKey } from "../../common/secrets.ts";
import {
  clusterBindingRef,
  folderOf,
  kubeconfigSecret,
  PROGRAMS,
  PROJECTED_TOKEN_FILE,
  restrictsSeeds,
  roleBindingName,
  ROLES,
  webhooksRef,
  workloadName,
  type Confinement,
  type Role,
} from "../../control-plane/index.ts";
import type { RunningChart } from "./chart.ts";
import type { ImportsBlock } from "./described.ts";

/** How a running program authenticates to the garden. */
export interface LiveAccess {
  role: Role;
  /** The ServiceAccount to name in the imports. */
  account: string | undefined;
  server: string | undefined;
  ca: string | undefined;
  /** Set if the program sends its pod's projected token. `user` is the name that the garden gives that token. */
  projected?: { user: string; token: V1ServiceAccountTokenProjection };
}

async function readAccess({ runtime, garden, virtual, deployments }: RunningChart, role: Role): Promise<LiveAccess> {
  const live = deployments[role];
  const path = flagOf(live, "kubeconfig") ?? `${folderOf(role, "kubeconfig")}/${kubeconfigSecret(role).key}`;
  const [text, binding] = await Promise.all([
    readSecretKey(runtime, sourceOfFile(live, path)),
    garden.get<V1ClusterRoleBinding>(clusterBindingRef(roleBindingName(role))),
  ]);
  const { server, ca, tokenFile } = kubeconfigContents(text);
  const subject = (fits: (subject: RbacV1Subject) => boolean) => binding?.subjects?.find(fits)?.name;
  const user = subject(({ kind }) => kind === "User");
  const token = volumeOfFile(live, PROJECTED_TOKEN_FILE)?.volume.projected?.sources?.[0]?.serviceAccountToken;
  const projected = tokenFile === PROJECTED_TOKEN_FILE && user && token ? { user, token } : undefined;
  const account =
    virtual && !projected
      ? subject(({ kind, namespace }) => kind === "ServiceAccount" && namespace === NAMESPACE)
      : live?.spec?.template.spec?.serviceAccountName;
  return { role, account, server, ca, projected };
}

export function readAccesses(chart: RunningChart): Promise<LiveAccess[]> {
  return Promise.all(ROLES.filter((role) => chart.deployments[role]).map((role) => readAccess(chart, role)));
}

/** The block `virtualGarden`. */
export async function describeGarden(chart: RunningChart, accesses: readonly LiveAccess[]): Promise<ImportsBlock> {
  if (!chart.virtual) return { fields: undefined };
  const name = workloadName("apiserver");
  const service = await chart.runtime.get<V1Service>({ apiVersion: "v1", kind: "Service", namespace: NAMESPACE, name });
  const { server, ca, projected } = accesses[0] ?? {};
  const credentials =
    projected && accesses.every((access) => access.projected)
      ? {
          type: "projectedToken",
          audience: projected.token.audience,
          expirationSeconds: projected.token.expirationSeconds,
          ...Object.fromEntries(
            accesses.map((access) => [PROGRAMS[access.role].key, { user: access.projected?.user }]),
          ),
        }
      : undefined;

  const advice = [];
  if (!credentials)
    advice.push(
      "The programs get new tokens for the virtual garden. Revoke their former credentials after the adoption.",
    );
  if (accesses.some((access) => access.server !== server)) {
    advice.push(`The programs reach the virtual garden at several addresses; all will use ${server}.`);
  }
  if (ca?.trim() !== chart.garden.certificateAuthority?.trim()) {
    advice.push(
      `The programs will trust the CA of --garden-kubeconfig, and now trust another. Make sure that it is valid for ${server}.`,
    );
  }
  return {
    fields: { enabled: true, clusterIP: service?.spec?.clusterIP, internalServer: server, credentials },
    advice,
  };
}

export async function readConfinement({ garden }: RunningChart): Promise<Confinement> {
  const [blanket, bootstrapper, hooks] = await Promise.all([
    garden.get(clusterBindingRef(SEEDS_ROLE)),
    garden.get(clusterBindingRef(BOOTSTRAPPER_ROLE)),
    garden.get<V1ValidatingWebhookConfiguration>(webhooksRef("Validating")),
  ]);
  return { seedAuthorizer: !blanket && bootstrapper !== undefined, seedRestriction: restrictsSeeds(hooks) };
}
