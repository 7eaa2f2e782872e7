import { valueAt } from "../imports/index.ts";
import { conditionOf, type KubeObject, type Live } from "../kube/index.ts";

/** The values at a dotted path. A list on the path is searched item by item. */
export function valuesAt(object: unknown, path: string): unknown[] {
  return path.split(".").reduce((values, step) => values.flatMap((value) => valueAt(value, [step]) ?? []), [object]);
}

/**
 * The users of a ControllerRegistration. ControllerInstallations show most of them, but only after Gardener has created
 * them and a gardenlet has set their conditions. So Seeds and Shoots are searched too.
 */
export async function usersOfRegistration(
  live: Live,
  all: (kind: string) => Promise<KubeObject[]>,
): Promise<KubeObject[]> {
  const [installations, seeds, shoots] = await Promise.all([all("ControllerInstallation"), all("Seed"), all("Shoot")]);
  const types = valuesAt(live, "spec.resources")
    .filter((resource) => valueAt(resource, ["primary"]) !== false)
    .map((resource) => valueAt(resource, ["type"]));
  const fields = [
    "provider.type",
    "dns.provider.type",
    "dns.internal.type",
    "dns.defaults.type",
    "backup.provider",
    "extensions.type",
    "networking.type",
    "dns.providers.type",
    "provider.workers.machine.image.name",
  ];
  const isOnDemand = (valueAt(live, ["spec", "deployment", "policy"]) ?? "OnDemand") === "OnDemand";
  return [
    ...[...seeds, ...shoots].filter((user) =>
      fields.some((field) => valuesAt(user, `spec.${field}`).some((type) => types.includes(type))),
    ),
    ...installations
      .filter((one) => valueAt(one, ["spec", "registrationRef", "name"]) === live.metadata.name)
      .filter((one) => isOnDemand || conditionOf(one as Live, "Required")?.status === "True"),
  ];
}
