// What a field needs beside it, or which values it takes, where the schema alone cannot say.
import { merged } from "../../../bed/merged.ts";
import { inlineTarget, kubeconfig } from "../../imports/sample.ts";
import { encodeKey } from "../../pki/fixtures.ts";
import { issueAll } from "../certificate-forms.ts";
import { apiServer, apiServerPods, virtual } from "../inputs.ts";

const kubeconfigs = ["one", "two"].map((token) => kubeconfig({ token }));
const targets = kubeconfigs.map(inlineTarget);
const domain = { domain: "base.test", provider: "test" };
const smtp = ["toEmailAddress", "fromEmailAddress", "smarthost", "authUsername", "authIdentity", "authPassword"];
const garden = (more) => merged(virtual, { virtualGarden: more });
const programs = ["apiServer", "controllerManager", "scheduler", "admissionController"];
const projected = { type: "projectedToken", ...Object.fromEntries(programs.map((key) => [key, { user: key }])) };

/** Sets `value` at `steps` below the field's ancestor named `name`. */
const beside = (name, value) => (path) => nest(path.slice(0, path.lastIndexOf(name) + 1), value);
export const nest = (path, value) =>
  path.reduceRight((inner, step) => (step === 0 ? [inner] : { [step]: inner }), value);

/**
 * Entries of `[pattern, { context, values }]`. Every entry whose pattern matches the field's path counts, later ones more.
 * A context is imports, or a function of the path that gives them.
 */
export async function pureTrials() {
  const { ca, leaves } = await issueAll();
  const other = await issueAll({ ca, leaf: { key: leaves.etcd.key } });
  const client = {
    authType: "certificate",
    url: "a",
    caCert: ca.crt,
    tlsCert: leaves.etcd.crt,
    tlsKey: leaves.etcd.key,
  };
  const volumes = { additionalVolumes: [{ name: "one" }, { name: "two" }] };
  const limit = { size: "1", apiGroups: ["a"], apiVersions: ["b"], resources: ["c"] };
  // prettier-ignore
  return [
    [/^version$/, { values: ["v1.149.3-rc.1", "v1.149.3-rc.2"] }],
    [/^virtualGarden\./, { context: virtual }],
    [/^virtualGarden\.clusterIP/, { values: ["10.0.0.1", "10.0.0.2"] }],
    [/^virtualGarden\.credentials\.(expirationSeconds|audience|\w+\.user)$/, { context: garden({ credentials: projected }) }],
    [/^registryOverrides/, { values: ["one", "two"].map((host) => ({ "europe-docker.pkg.dev": `${host}.test` })) }],
    [/^internalDomain\./, { context: { internalDomain: { ...domain, stringCredentials: {} } } }],
    [/^defaultDomains/, { context: { defaultDomains: [{ ...domain, stringCredentials: {} }] } }],
    [/Domains?(\[0\])?\.credentials$/, { values: [{ key: "b25l" }, { key: "dHdv" }] }],
    [/^alerting/, { context: { alerting: [{ authType: "basic", url: "a", username: "b", password: "c" }] } }],
    [/^alerting.*authType/, { values: ["none", "basic"] }],
    [/^alerting.*(Address|smarthost|auth[UIP])/, { context: { alerting: [{ authType: "smtp", ...Object.fromEntries(smtp.map((key) => [key, "a"])) }] } }],
    [/^alerting.*(Cert|Key|Verify)$/, { context: { alerting: [client] } }],
    [/^alerting.*caCert/, { values: [ca.crt, (await issueAll()).ca.crt] }],
    [/^alerting.*tlsCert/, { values: [leaves.etcd.crt, other.leaves.etcd.crt] }],
    [/^alerting.*tlsKey/, { values: [leaves.etcd.key, encodeKey(leaves.etcd.key, "sec1")] }],
    [/tolerations/, { context: beside("tolerations", [{ key: "base" }]) }],
    [/tolerationSeconds/, { context: beside("tolerations", [{ key: "base", effect: "NoExecute" }]) }],
    [/minDomains/, { context: beside("topologySpreadConstraints", [{ whenUnsatisfiable: "DoNotSchedule" }]) }],
    [/matchExpressions/, { context: beside("matchExpressions", [{ values: ["base"] }]) }],
    [/additionalVolumeMounts/, { context: beside("deploymentConfiguration", { ...volumes, additionalVolumeMounts: [{ name: "one", mountPath: "/base" }] }) }],
    [/mountPath$/, { values: ["/one", "/two"] }],
    [/livenessProbe\.successThreshold/, { values: [1] }],
    [/hvpaConfigurationHPA/, { context: apiServerPods({ hvpa: { enabled: true } }) }],
    [/etcd\.url/, { values: ["https://one", "https://two"] }],
    [/featureGates$/, { values: [{ AllBeta: true }, { AllBeta: false }] }],
    [/AdmissionPlugins$/, { values: [["ShootDNS"], ["Bastion"]] }],
    [/admission\.plugins/, { context: apiServer({ admission: { plugins: [{ name: "ShootDNS", configuration: {} }] } }) }],
    [/admission\.plugins.*name$/, { values: ["ShootDNS", "Bastion"] }],
    [/tokenProjection/, { context: beside("tokenProjection", { enabled: true }) }],
    [/audit\.webhook/, { context: apiServer({ audit: { webhook: { kubeconfig: targets[0] } } }) }],
    [/[wW]ebhook\.kubeconfig$/, { values: targets }],
    [/nonResourceURLs/, { values: [["/one"], ["/two"]] }],
    [/resourceNames$/, { context: beside("resources", [{ resources: ["base"] }]) }],
    [/audit\.log\.path/, { values: ["/one/log", "/two/log"] }],
    [/truncateMaxBatchSize/, { values: [2e6, 3e6] }],
    [/bindAddress/, { values: ["0.0.0.0", "::"] }],
    [/leaderElection\.renewDeadline/, { values: ["8s", "9s"] }],
    [/leaderElection\.retryPeriod/, { values: ["1s", "3s"] }],
    [/leaderElection\.resourceLock/, { values: ["leases"] }],
    [/\.limits\[0\]/, { context: beside("limits", [limit]) }],
    [/unrestrictedSubjects.*namespace/, { context: beside("unrestrictedSubjects", [{ kind: "ServiceAccount" }]) }],
    [/unrestrictedSubjects.*apiGroup/, { values: ["rbac.authorization.k8s.io"] }],
  ];
}
