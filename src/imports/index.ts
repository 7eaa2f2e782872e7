// What components use to read and check their imports.
export { setValueAt, valueAt } from "./document/field-access.ts";
export { parseJsonObject, type JsonMember } from "./document/json-object.ts";
export { DocumentError, isNull, toValue, type Field, type Tree } from "./document/tree.ts";
export { parseTree, parseYaml, toYaml } from "./document/yaml.ts";
export { parseDuration, tryParseDuration } from "./duration.ts";
export { Findings, formatPath, InputError, type FieldPath } from "./findings.ts";
export type { Descriptor, EmptySource, Image, ImportsFormat, Input, Spelling } from "./format.ts";
export { formatImage, parseImage } from "./image.ts";
export { formatIni, parseIni, type IniEntry, type IniSection } from "./ini/syntax.ts";
export {
  isPlainSection,
  mergeSections,
  parseFlag,
  parseNumber,
  readValues,
  sameName,
  type Value,
  type Values,
  type ValueType,
  type Warn,
} from "./ini/values.ts";
export { parseKubeconfig, userFieldsIn, type ClusterAccess } from "./kubeconfig/index.ts";
export { targetKubeconfig, targetOf } from "./kubeconfig/target.ts";
export { isPlainUrl, isServiceAddress } from "./kubernetes/addresses.ts";
export { checkWebhookUsers } from "./kubernetes/admission-kubeconfig.ts";
export { checkAuditRule } from "./kubernetes/audit-policy.ts";
export { dnsAddressOf, NODE_LOCAL_DNS } from "./kubernetes/cluster-dns.ts";
export { checkVolumes, readResources } from "./kubernetes/containers.ts";
export { readDuration } from "./kubernetes/durations.ts";
export { etcdServers, etcdUsesTls, sameEtcdServers } from "./kubernetes/etcd-servers.ts";
export { checkPlacement } from "./kubernetes/placement.ts";
export { isSchedule } from "./kubernetes/schedule.ts";
export { checkSelector } from "./kubernetes/selectors.ts";
export { imageReference, overrideRegistry, type RegistryOverrides } from "./registry-overrides.ts";
export { objectsInLists } from "./schema/object-lists.ts";
export { nearestName } from "./schema/nearest.ts";
export { recipientOf, seal } from "./sealed/age.ts";
export { NO_KEYS, parseExports, WAS_SEALED } from "./sealed/exports.ts";
export { readInlineClient, readReferencedClient, type ClientMaterial } from "./supplied/client-pair.ts";
export { readGivenCrds } from "./supplied/crds.ts";
export { parseEncryption } from "./supplied/encryption.ts";
export {
  pairOf,
  readFromSecret,
  readInline,
  readNamedSecret,
  readReferenced,
  readSecret,
  type ReferencingField,
  type SecretReference,
  type Supplied,
} from "./supplied/index.ts";
export { checkValidity, issueOptions } from "./supplied/issue-options.ts";
export { managerOf } from "./supplied/secret-origin.ts";
export { readBundle, systemRoots } from "./supplied/trust-bundle.ts";
export { ianaCipherSuites, TLS_PROFILES, TLS_VERSIONS, tlsFlags, type TlsSettings } from "./tls-settings.ts";
export {
  checkPickedVersion,
  contradicts,
  isVersion,
  plainVersion,
  releaseOf,
  sameVersion,
  versionToDeploy,
} from "./version.ts";
