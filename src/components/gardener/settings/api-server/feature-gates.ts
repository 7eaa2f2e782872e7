import type { FieldPath } from "../../../../imports/index.ts";
import { has, type GardenerVersion } from "../versions.ts";
import { admitName, type KnownNames } from "./known-names.ts";
import { configurationPath, type GardenerInput } from "../model.ts";

const ALL = ["AllAlpha", "AllBeta"];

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

const API_SERVER: KnownNames = {
  what: "feature gate of the API server",
  always: [
    "CloudProfileCapabilities",
    "InPlaceNodeUpdates",
    "VersionClassificationLifecycle",
    "DeclarativeValidation",
    "SeparateCacheWatchRPC",
    ...ALL,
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

const CONTROLLER_MANAGER: KnownNames = {
  what: "feature gate of the controller manager",
  always: ALL,
  sometimes: { DisableNginxIngressInShoot: "disableNginxIngressGate" },
  dropped: ["CachedRuntimeClients", "RotateSSHKeypairOnMaintenance", "UseDNSRecords"],
};

const SCHEDULER: KnownNames = { what: "feature gate of the scheduler", always: ALL };

/** Leaves only the gates that each program knows, and refuses a value that it would exit on. */
export function checkFeatureGates(input: GardenerInput, version: GardenerVersion): void {
  const { gardenerAPIServer, gardenerControllerManager, gardenerScheduler } = input.imports;
  const filter = (owner: { featureGates?: Record<string, boolean> }, within: FieldPath, known: KnownNames) => {
    const gates = Object.entries(owner.featureGates ?? {}).filter(([name]) => {
      const path = [...within, "featureGates", name];
      if (/^[A-Za-z0-9]+$/.test(name)) return admitName(name, known, { path, version, input });
      input.findings.error(path, "must be one gate's name, in letters and digits");
      return false;
    });
    owner.featureGates = gates.length > 0 ? Object.fromEntries(gates) : undefined;
  };
  filter(gardenerAPIServer.componentConfiguration, configurationPath("apiserver"), API_SERVER);
  for (const [name, locked] of Object.entries(lockedGates(version))) {
    if (gardenerAPIServer.componentConfiguration.featureGates?.[name] !== !locked) continue;
    const path = configurationPath("apiserver", "featureGates", name);
    input.findings.error(path, `is locked to ${locked} in Gardener ${version.text}; remove it`);
  }
  filter(
    gardenerControllerManager.componentConfiguration.config,
    configurationPath("controller-manager", "config"),
    CONTROLLER_MANAGER,
  );
  filter(gardenerScheduler.componentConfiguration.config, configurationPath("scheduler", "config"), SCHEDULER);
}
