import { has, type GardenerVersion } from "../../../../../../gardener-api/index.ts";
import { configurationPath, type GardenerInput } from "../../../model.ts";
import { COMMON_FEATURE_GATES, filterFeatureGates, type KnownNames } from "../../known-names.ts";

const names = (text: string) => text.trim().split(/\s+/);

/** Gates of the Kubernetes libraries that can be switched either way. */
const GENERIC = names(`
  APIResponseCompression APIServerIdentity APIServingWithRoutine AllowParsingUserUIDFromCertAuth
  AllowUnsafeMalformedObjectDeletion CBORServingAndStorage ComponentFlagz ComponentStatusz ConcurrentWatchObjectDecode
  ConstrainedImpersonation CoordinatedLeaderElection DeclarativeValidationTakeover DetectCacheInconsistency KMSv1
  ListFromCacheSnapshot MutatingAdmissionPolicy OpenAPIEnums RemoteRequestHeaderUID SizeBasedListCostEstimate
  StorageVersionAPI StorageVersionHash StructuredAuthenticationConfigurationEgressSelector
  StructuredAuthenticationConfigurationJWKSMetrics TokenRequestServiceAccountUIDValidation
  UnauthenticatedHTTP2DOSMitigation UnknownVersionInteroperabilityProxy WatchCacheInitializationPostStartHook WatchList`);

const ALWAYS_ON = names(`
  APIServerTracing AggregatedDiscoveryRemoveBetaType AnonymousAuthConfigurableEndpoints AuthorizeWithSelectors
  BtreeWatchCache ConsistentListFromCache ResilientWatchCacheInitialization RetryGenerateName
  StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf StructuredAuthenticationConfiguration`);

/** The API server exits when one of these is set against its value. */
function lockedGates(version: GardenerVersion): Record<string, boolean> {
  return {
    ...Object.fromEntries(ALWAYS_ON.map((name) => [name, true])),
    ...(has(version, "library136")
      ? { DeclarativeValidation: true, SeparateCacheWatchRPC: false }
      : { StructuredAuthorizationConfiguration: true, WatchFromStorageWithoutResourceVersion: false }),
  };
}

const FEATURE_GATES: KnownNames = {
  what: "feature gate of the API server",
  always: [
    "CloudProfileCapabilities",
    "InPlaceNodeUpdates",
    "VersionClassificationLifecycle",
    "DeclarativeValidation",
    "SeparateCacheWatchRPC",
    ...COMMON_FEATURE_GATES,
    ...GENERIC,
    ...ALWAYS_ON,
  ],
  sometimes: {
    DisableNginxIngressInShoot: "disableNginxIngressGate",
    LiveControlPlaneMigration: "liveMigrationGate",
    StructuredAuthorizationConfiguration: "library135",
    WatchFromStorageWithoutResourceVersion: "library135",
    DeclarativeValidationBeta: "library136",
    ManifestBasedAdmissionControlConfig: "library136",
    NativeHistograms: "library136",
    ShardedListAndWatch: "library136",
  },
  dropped: [
    "AdminKubeconfigRequest",
    "DynamicAuditing",
    "SecretBindingProviderValidation",
    "SeedChange",
    "ShootCARotation",
    "UseDNSRecords",
    "WorkerPoolKubernetesVersion",
  ],
};

/** Also refuses a value on which the API server would exit. */
export function checkFeatureGates(input: GardenerInput, version: GardenerVersion): void {
  const config = input.imports.gardenerAPIServer.componentConfiguration;
  filterFeatureGates(config, FEATURE_GATES, { path: configurationPath("gardenerAPIServer"), version, input });
  for (const [name, locked] of Object.entries(lockedGates(version))) {
    if (config.featureGates?.[name] !== !locked) continue;
    const path = configurationPath("gardenerAPIServer", "featureGates", name);
    input.findings.error(path, `is locked to ${locked} in Gardener ${version.text}; remove it`);
  }
}
