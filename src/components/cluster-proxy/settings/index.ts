import { isDeepStrictEqual } from "node:util";
import type { Imports } from "../../../../schemas/cluster-proxy/types.ts";
import { checkPickedVersion, formatImage, readBundle, readInline, versionToDeploy } from "../../../imports/index.ts";
import type { Input, Supplied, TlsSettings } from "../../../imports/index.ts";
import { BLOCK, NAME } from "../names.ts";
import { checkConfiguration, checkServiceName, type Report } from "./check.ts";
import type { Block, Configuration, Declared } from "./model.ts";
import { declaredBy } from "./resource.ts";
import { importedTls, serverTls } from "./tls.ts";

export interface Settings {
  block: Block;
  rotation: Imports["certificateRotation"];
  /**
   * Whether the run reads the ManagedProxyConfiguration as its input, or writes it as a record of the imports. In both
   * cases, that resource owns the hub's objects and gets a status.
   */
  resource?: "input" | "record";
  /** Absent when an existing ManagedProxyConfiguration is the input. */
  configuration?: Configuration;
  version?: string;
  inlineSigner?: Supplied;
  /** Absent if the settings come from the hub's TLS profile. */
  tls?: TlsSettings;
  /** The CAs of the HTTPS proxy in front of the agent. */
  proxyAuthorities?: string;
}

export function configure(input: Input<Imports>): Settings {
  const { imports, descriptor, findings } = input;
  const block = imports.clusterProxy;
  const report: Report = (path, message) => findings.error([BLOCK, ...path], message);

  if (block.agent?.kubeApiProxy) checkServiceName(block.agent.clusterName, ["agent", "clusterName"], report);
  block.serviceResolvers?.forEach(({ name }, index, all) => {
    if (all.findIndex((other) => other.name === name) < index) {
      report(["serviceResolvers", index, "name"], "is given twice");
    }
  });

  const inlineSigner = readInline(block.signer, "signer", { path: [BLOCK, "signer"], findings });
  const settings: Settings = {
    block,
    rotation: imports.certificateRotation,
    inlineSigner,
    tls: block.tls && importedTls(block.tls, findings),
    proxyAuthorities: readBundle(block.agent?.proxy?.caBundle, {
      path: [BLOCK, "agent", "proxy", "caBundle"],
      findings,
    }),
  };
  if (block.fromConfiguration) {
    refuseOverrides(block, report);
    return { ...settings, resource: "input" };
  }

  const version = versionToDeploy(input, { imported: imports.version, resource: NAME });
  const image = version === undefined ? undefined : descriptor.image(NAME, { version });
  checkPickedVersion(input, { imported: imports.version, resource: NAME, tag: image?.tag });
  const declared = declaredIn(block, image ? formatImage(image) : "");
  // Checked here too, so that `validate` reports what `reconcile` would refuse.
  if (settings.tls) serverTls(settings.tls, { image: declared.server.image, version }, findings);
  const resource = block.recordConfiguration ? "record" : undefined;
  return { ...settings, version, resource, configuration: checkConfiguration(declared, block, report) };
}

function declaredIn(block: Block, image: string): Declared {
  const { namespace, entrypoint, additionalSANs, secretNames, userServer } = block;
  const { imagePullSecrets: _notInTheResource, ...server } = block.server;
  const { replicas, additionalArgs, imagePullSecrets } = block.agent ?? declaredBy().agent;
  const agent = { image, replicas, additionalArgs, imagePullSecrets };
  return { namespace, server: { ...server, image }, agent, entrypoint, additionalSANs, secretNames, userServer };
}

/**
 * Refuses imports that set a field of the ManagedProxyConfiguration. With two sources, the user could not tell which
 * value applies.
 */
function refuseOverrides(block: Block, report: Report): void {
  const given = declaredIn(block, "");
  const defaults = declaredBy();
  const refuse = (path: string[], value: unknown, unset: unknown) => {
    if (isDeepStrictEqual(value, unset)) return;
    report(path, "comes from the ManagedProxyConfiguration, because fromConfiguration is set; change it there");
  };
  for (const field of ["entrypoint", "additionalSANs", "secretNames", "userServer"] as const) {
    refuse([field], given[field], defaults[field]);
  }
  for (const part of ["server", "agent"] as const) {
    const unset = new Map(Object.entries(defaults[part]));
    for (const [field, value] of Object.entries(given[part])) refuse([part, field], value, unset.get(field));
  }
}
