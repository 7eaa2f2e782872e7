import type { V1Secret, V1Service } from "@kubernetes/client-node";
import { kubeconfigContents, tokenSuffix } from "../../../../credentials/index.ts";
import type { Findings } from "../../../../imports/index.ts";
import { secretRef, type ClusterReader } from "../../../../kube/index.ts";
import { checkTokens, type LiveToken } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import { readSecretKey } from "../../common/secrets.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { kubeconfigSecret, tokenSecretName, type Role } from "../names.ts";

/** How pods reach the virtual garden. */
export interface GardenAddress {
  server: string;
  ca?: string;
  tlsServerName?: string;
}

const VIRTUAL_GARDEN_SERVICE = "app=virtual-garden,component=kube-apiserver";

export async function observeAddress(
  { imports }: ControlPlaneSettings,
  runtime: ClusterReader,
  garden: ClusterReader,
  findings: Findings,
): Promise<GardenAddress> {
  const ca = garden.certificateAuthority;
  const { internalServer } = imports.virtualGarden;
  if (internalServer !== undefined) return { server: internalServer, ca };

  const path = ["virtualGarden", "internalServer"];
  const query = { apiVersion: "v1", kind: "Service", namespace: NAMESPACE, labelSelector: VIRTUAL_GARDEN_SERVICE };
  const [service, other] = (await runtime.list<V1Service>(query)) ?? [];
  if (service && other) {
    const names = `${service.metadata.name} and ${other.metadata.name}`;
    findings.error(path, `is required, because the Services ${names} both have the labels ${VIRTUAL_GARDEN_SERVICE}`);
  }
  if (service) return { server: `https://${service.metadata.name}:${service.spec?.ports?.[0]?.port ?? 443}`, ca };
  if (/^https?:\/\/(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/.test(garden.server)) {
    findings.warn(path, `is not set, and pods cannot reach the virtual garden at ${garden.server}`);
  }
  return { server: garden.server, ca, tlsServerName: garden.tlsServerName };
}

/**
 * Asks the garden whether the tokens that a program could use still work. `signer` is the signing key, if Groundwork
 * deploys the garden.
 */
export async function observeToken(
  settings: ControlPlaneSettings,
  role: Role,
  { runtime, garden, signer }: { runtime: ClusterReader; garden: ClusterReader; signer: string | undefined },
  now: Date,
): Promise<LiveToken> {
  const { access, deployment } = settings.programs[role];
  const name = deployment.serviceAccountName;
  const [account, secret, kubeconfig] = await Promise.all([
    garden.get({ apiVersion: "v1", kind: "ServiceAccount", namespace: NAMESPACE, name }),
    access.type === "tokenSecret"
      ? garden.get<V1Secret>(secretRef(NAMESPACE, tokenSecretName(name, signer && tokenSuffix(signer))))
      : undefined,
    readSecretKey(runtime, kubeconfigSecret(role)),
  ]);
  return checkTokens(garden, { account, secret, mounted: kubeconfigContents(kubeconfig).token, signer }, now);
}
