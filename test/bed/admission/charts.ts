// Two charts of our own, which take the same values as those of Gardener's extensions.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "../groundwork.ts";

export const archiveOfFolder = (folder) =>
  execFileSync("tar", ["-cz", "-C", join(folder, ".."), folder.split("/").at(-1)]);

/** `templates` gives each template's text by its name. */
export function chartOf(templates, values = "") {
  const folder = join(temporaryFolder(), "chart");
  const files = [
    ["Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n"],
    ["values.yaml", values],
    ...Object.entries(templates).map(([name, text]) => [`templates/${name}.yaml`, text]),
  ];
  for (const [name, text] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return archiveOfFolder(folder);
}

export const programOf = (extension) => `admission-${extension}`;
const NAME = programOf("{{ .Release.Name }}");

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${NAME}
  annotations:
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: { program: "${NAME}" }
  template:
    metadata:
      labels: { program: "${NAME}" }
    spec:
      priorityClassName: {{ .Values.gardener.runtimeCluster.priorityClassName }}
      serviceAccountName: ${NAME}
      containers:
        - name: admission
          image: {{ .Values.image }}
          args:
            - --leader-election-id=${NAME}-leader
            - --webhook-config-owner-namespace={{ .Values.gardener.virtualCluster.namespace }}
            - --virtual={{ .Values.gardener.virtualCluster.enabled }}
            - --greeting={{ .Values.greeting }}
          volumeMounts:
---
apiVersion: v1
kind: Service
metadata:
  name: ${NAME}
spec:
  selector: { program: "${NAME}" }
  ports: [{ port: 443, targetPort: 10250 }]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ${NAME}
{{- if .Values.vpa.enabled }}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  name: ${NAME}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: hook
  annotations: { helm.sh/hook: pre-install }
`;

const rights = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ${NAME}
  namespace: {{ .Release.Namespace }}
rules:
  - { apiGroups: [""], resources: [namespaces], verbs: [get] }
  - { apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [create, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ${NAME}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "${NAME}" }
subjects:
  - kind: ServiceAccount
    name: {{ .Values.gardener.virtualCluster.serviceAccount.name }}
    namespace: {{ .Values.gardener.virtualCluster.serviceAccount.namespace }}
`;

const VALUES = "image: origin.example.test/admission:v1\nreplicaCount: 1\ngreeting: hello\nvpa: { enabled: true }\n";

/** With further templates. */
export const runtimeChart = (more = {}) => chartOf({ deployment, ...more }, VALUES);
export const gardenChart = (more = {}) => chartOf({ rights, ...more });

/** `more` is merged into both `ociRepository` blocks. */
export function extensionOf(name, { runtime, garden, values, resources, ...more }) {
  const chart = (ref) => ref && { helm: { ociRepository: { ref, ...more } } };
  return {
    apiVersion: "operator.gardener.cloud/v1alpha1",
    kind: "Extension",
    metadata: { name },
    spec: {
      resources: [{ kind: "Network", type: name }],
      deployment: {
        extension: { helm: { ociRepository: { ref: `origin.example.test/charts/${name}:v1` } } },
        admission: { runtimeCluster: chart(runtime), virtualCluster: chart(garden), values },
        resources,
      },
    },
  };
}
