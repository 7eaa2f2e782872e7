// The objects of a bootstrap. The gardenlet deletes them once it has its certificate. So they are not in the inventory,
// and their absence is not drift.
import { createHash, randomInt } from "node:crypto";
import { BOOTSTRAPPER_ROLE } from "../../../gardener-api/index.ts";
import { refOf, secretRef, type KubeObject } from "../../../kube/index.ts";
import { accountSubject, binding, secret, serviceAccount } from "../../../manifests/index.ts";
import type { ClusterRef } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";
import type { GardenletState } from "../state.ts";

export const TOKEN_SECONDS = 86_400;

function tokenId(seed: string): string {
  return createHash("sha256").update(`${NAMESPACE}--${seed}`).digest("hex").slice(0, 6);
}

/** The gardenlet finds the binding by this name. */
export function bootstrapAccount(seed: string): [account: KubeObject, binding: KubeObject] {
  const name = `gardenlet-bootstrap-${seed}`;
  return [
    serviceAccount({ name, namespace: NAMESPACE }, { automountServiceAccountToken: false }),
    binding({ name: `${BOOTSTRAPPER_ROLE}:${NAMESPACE}:${name}` }, { kind: "ClusterRole", name: BOOTSTRAPPER_ROLE }, [
      accountSubject(NAMESPACE, name),
    ]),
  ];
}

export function bootstrapToken(seed: string, now: Date): { object: KubeObject; token: string } {
  const id = tokenId(seed);
  const text = Array.from({ length: 16 }, () => randomInt(36).toString(36)).join("");
  const values = {
    description: `Lets the gardenlet of the Seed ${seed} ask for its certificate.`,
    "token-id": id,
    "token-secret": text,
    expiration: new Date(now.getTime() + TOKEN_SECONDS * 1000).toISOString().replace(/\.\d+/, ""),
    "usage-bootstrap-authentication": "true",
    "usage-bootstrap-signing": "true",
  };
  const object = secret(
    { name: `bootstrap-token-${id}`, namespace: "kube-system" },
    values,
    "bootstrap.kubernetes.io/token",
  );
  return { object, token: `${id}.${text}` };
}

/** The user names that this Seed's bootstrap has in the garden, one for each method. */
export function bootstrapUsers(seed: string): string[] {
  return [
    `system:serviceaccount:${NAMESPACE}:${bootstrapAccount(seed)[0].metadata.name}`,
    `system:bootstrap:${tokenId(seed)}`,
  ];
}

/** The bootstrap objects of both methods. */
export function bootstrapPlaces({ seed, secrets }: Pick<GardenletState, "seed" | "secrets">): ClusterRef[] {
  const refs = [...bootstrapAccount(seed).map(refOf), secretRef("kube-system", `bootstrap-token-${tokenId(seed)}`)];
  return [
    ...refs.map((ref) => ({ cluster: "garden", ref })),
    { cluster: "seed", ref: secretRef(NAMESPACE, secrets.bootstrap) },
  ];
}
