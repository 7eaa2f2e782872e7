// Landscaper's container deployer never runs DELETE. Its Helm deployer does uninstall its release, so we delete in a
// Helm hook.
import { hooksChart } from "./blueprint-chart.js";
import { deletionRights } from "./blueprint-rights.js";

const NAMESPACE = "groundwork";
const ACCOUNT_FILES = "/var/run/secrets/kubernetes.io/serviceaccount";
const OWN_CLUSTER = {
  "current-context": "here",
  contexts: [{ name: "here", context: { cluster: "here", user: "pod" } }],
  clusters: [
    {
      name: "here",
      cluster: { server: "https://kubernetes.default.svc", "certificate-authority": `${ACCOUNT_FILES}/ca.crt` },
    },
  ],
  users: [{ name: "pod", user: { tokenFile: `${ACCOUNT_FILES}/token` } }],
};

const indented = (text, spaces) => text.replace(/^(?!\{\{-|$)/gm, " ".repeat(spaces));
/** A template expression for a field. With the parentheses, a missing parent gives an empty value and no error. */
const field = (path) => path.split(".").reduce((parent, name) => `(${parent}).${name}`, "$values");
const namespaceOf = ({ fields, otherwise }) =>
  fields.length > 0 ? `(coalesce ${fields.map(field).join(" ")} "${otherwise}" | toString)` : `"${otherwise}"`;

function grantHooks({ namespace, unless, rules }, index) {
  const kind = namespace ? "Role" : "ClusterRole";
  const name = `{{ $name }}-${index}`;
  const metadata = `{ name: ${name}${namespace ? `, namespace: {{ toJson ${namespaceOf(namespace)} }}` : ""} }`;
  const hooks = `- apiVersion: rbac.authorization.k8s.io/v1
  kind: ${kind}
  metadata: ${metadata}
  rules:
${rules.map((rule) => `    - ${JSON.stringify(rule)}\n`).join("")}- apiVersion: rbac.authorization.k8s.io/v1
  kind: ${kind}Binding
  metadata: ${metadata}
  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ${kind}, name: ${name} }
  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: ${NAMESPACE} }]
`;
  return unless ? `{{- if ne (toString ${field(unless[0])}) "${unless[1]}" }}\n${hooks}{{- end }}\n` : hooks;
}

const hooks = (grants, home) => `- { apiVersion: v1, kind: ServiceAccount, metadata: { name: {{ $name }} } }
${grants.map(grantHooks).join("")}{{- $kubeconfig := ${JSON.stringify(JSON.stringify(OWN_CLUSTER))} }}
{{- $imports := set (deepCopy $values) "${home}" (dict "spec" (dict "config" (dict "kubeconfig" $kubeconfig))) }}
- apiVersion: v1
  kind: Secret
  metadata: { name: {{ $name }} }
  data:
    imports.json: {{ toJson $imports | b64enc }}
    components.json: {{ toJson .components | b64enc }}
- apiVersion: batch/v1
  kind: Job
  metadata: { name: {{ $name }} }
  spec:
    # Helm replaces a failed Job at once. While this one backs off, its pods show why it fails.
    backoffLimit: 3
    activeDeadlineSeconds: 1080
    template:
      metadata:
        labels: { app.kubernetes.io/name: groundwork-delete }
      spec:
        serviceAccountName: {{ $name }}
        restartPolicy: Never
        imagePullSecrets: {{ $options.imagePullSecrets | default list | toJson }}
        securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
        volumes: [{ name: input, secret: { secretName: {{ $name }} } }]
        containers:
          - name: groundwork
            image: {{ toJson $image }}
            args:
              - delete
              - --imports=/input/imports.json
              - --component-descriptor=/input/components.json
              - --timeout=15m
{{- /* These let the same input pass. No other flag does, so nothing lifts the guard. */}}
{{- range $options.args }}
{{- if has . (list "--allow-unknown-fields" "--allow-unsupported-version" "--allow-downgrade") }}
              - {{ . }}
{{- end }}
{{- end }}
            # As in every run under Landscaper, this keeps the imports from reading files and variables.
            env: [{ name: OPERATION, value: DELETE }]
            resources:
              requests: { cpu: 100m, memory: 256Mi }
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: { drop: [ALL] }
            volumeMounts: [{ name: input, mountPath: /input, readOnly: true }]
`;

/**
 * The last part of the deploy template. It needs `$values`, `$options` and `$image`. The deletion Job runs in the
 * cluster of the first Target.
 */
export async function deletionTemplate(component, [home, ...others]) {
  const grants = deletionRights(component);
  const refuse = ({ name }) => `{{- if and $options.deleteWithInstallation ((.imports.${name}).spec).secretRef }}
{{- fail "groundwork.deleteWithInstallation needs the kubeconfig of ${name} in its spec.config, because the deletion Job cannot follow a secretRef" }}
{{- end }}
`;
  return `${others.map(refuse).join("")}{{- /* Dropping this item would uninstall it, and so delete the component. Once made, it only loses its hooks. */}}
{{- if or $options.deleteWithInstallation (.state).hasDeletionItem }}
{{- $name := printf "delete-${component}-%s" (sha256sum ${namespaceOf(grants[0].namespace)} | trunc 8) }}
  - name: groundwork-deletion
    type: landscaper.gardener.cloud/helm
    target:
      import: ${home.name}
    timeout: 20m
    config:
      apiVersion: helm.deployer.landscaper.gardener.cloud/v1alpha1
      kind: ProviderConfiguration
      name: {{ $name }}
      namespace: ${NAMESPACE}
      createNamespace: true
      chart:
        archive:
          raw: ${await hooksChart()}
      values:
{{- if not $options.deleteWithInstallation }}
        hooks: []
{{- else }}
        hooks:
${indented(hooks(grants, home.name), 10)}{{- end }}
state:
  hasDeletionItem: true
{{- end }}
`;
}
