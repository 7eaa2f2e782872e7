import type { V1Secret } from "@kubernetes/client-node";
import type { Imports } from "../../../../../schemas/gardener/types.ts";
import { GARDEN_ROLE_LABEL } from "../../../../gardener-api/index.ts";
import type { Live, ObjectMeta } from "../../../../kube/index.ts";
import { secret } from "../../../../manifests/index.ts";
import type { Desired } from "../../../../operation/index.ts";
import { canonicalHost } from "../../../../pki/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import type { Material } from "../material.ts";
import { inGarden } from "../metadata.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { GLOBAL_MONITORING_SECRET } from "../names.ts";

function withRole(role: string, name = role): ObjectMeta {
  return { name, namespace: NAMESPACE, labels: { app: "gardener", [GARDEN_ROLE_LABEL]: role } };
}

/** Our own webhooks guard these Secrets, so they can be written only while the admission controller answers. */
export function domainSecrets(
  settings: ControlPlaneSettings,
  { dnsCredentials }: Pick<Material, "dnsCredentials">,
): Desired[] {
  return settings.domains.map(({ path, role, secretName, domain, provider, zone, priority, data, secretRef }) => {
    const annotations = {
      "dns.gardener.cloud/provider": provider,
      "dns.gardener.cloud/domain": domain,
      ...(zone && { "dns.gardener.cloud/zone": zone }),
      ...(priority !== undefined && { "dns.gardener.cloud/domain-default-priority": String(priority) }),
    };
    const credentials = secretRef ? dnsCredentials[secretName] : data;
    if (!credentials) throw new Error(`the credentials of the domain ${domain} have not been read`);
    const object = { ...secret({ ...withRole(role, secretName), annotations }, {}), data: credentials };
    return { ...inGarden(settings, object), filledFrom: path };
  });
}

/** A domain's Secret that the imports have dropped, with what it holds now. */
export function keptDomainSecret(settings: ControlPlaneSettings, { metadata, data }: Live<V1Secret>): Desired {
  const { name } = metadata;
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) =>
    key.startsWith("dns.gardener.cloud/"),
  );
  // Gardener allows one Secret with the internal domain's role, and a Seed finds its own by name.
  const labels = name.startsWith("default-domain-") ? withRole("default-domain").labels : { app: "gardener" };
  const kept = secret({ name, namespace: NAMESPACE, labels, annotations: Object.fromEntries(annotations) }, {});
  return inGarden(settings, { ...kept, data: data ?? {} });
}

/** The Secrets for alerting, monitoring and the Shoots' issuer, which Gardener copies to every Seed. */
export function landscapeSecrets(
  settings: ControlPlaneSettings,
  { globalMonitoring }: Pick<Material, "globalMonitoring">,
): Desired[] {
  const { alerting, shootServiceAccountIssuer } = settings.imports;
  const secrets = alerting.map((receiver, index) =>
    secret(withRole("alerting", `alerting-${index}`), { auth_type: receiver.authType, ...alertingValues(receiver) }),
  );
  if (globalMonitoring) {
    const { name = GLOBAL_MONITORING_SECRET.name, username, password } = globalMonitoring;
    secrets.push(secret(withRole(GLOBAL_MONITORING_SECRET.role, name), { username, password }));
  }
  if (shootServiceAccountIssuer) {
    secrets.push(
      secret(withRole("shoot-service-account-issuer"), { hostname: canonicalHost(shootServiceAccountIssuer.hostname) }),
    );
  }
  return secrets.map((object) => inGarden(settings, object));
}

function alertingValues(receiver: Imports["alerting"][number]): Record<string, string | undefined> {
  const { url } = receiver;
  switch (receiver.authType) {
    case "none":
      return { url };
    case "basic":
      return { url, username: receiver.username, password: receiver.password };
    case "certificate":
      return {
        url,
        "ca.crt": receiver.caCert,
        "tls.crt": receiver.tlsCert,
        "tls.key": receiver.tlsKey,
        insecure_skip_verify: String(receiver.insecureSkipVerify ?? false),
      };
    case "smtp":
      return {
        to: receiver.toEmailAddress,
        from: receiver.fromEmailAddress,
        smarthost: receiver.smarthost,
        auth_username: receiver.authUsername,
        auth_identity: receiver.authIdentity,
        auth_password: receiver.authPassword,
      };
  }
}
