import { dump } from "js-yaml";
import { inlinedSchema, schemaFile } from "../../schemas/source.js";
import { deletionTemplate } from "./blueprint-deletion.js";
import { lenientSchema } from "./lenient-schema.js";

const targetType = "landscaper.gardener.cloud/kubernetes-cluster";

/** The import that configures the blueprint itself. It is not passed on to Groundwork. */
const ownImport = {
  name: "groundwork",
  type: "data",
  required: false,
  schema: {
    type: "object",
    additionalProperties: false,
    properties: {
      image: { type: "string" },
      args: { type: "array", items: { type: "string" } },
      exportsWithoutKeys: { type: "boolean" },
      deleteWithInstallation: { type: "boolean" },
      imagePullSecrets: {
        type: "array",
        items: {
          type: "object",
          required: ["name"],
          additionalProperties: false,
          properties: { name: { type: "string" } },
        },
      },
    },
  },
};

const plainExports = 'exports: {{ index .deployitems "groundwork" | toJson }}\n';
const exportsWithTarget = `{{- $exports := deepCopy (index .deployitems "groundwork" | default dict) }}
{{- if $exports.kubeconfigYaml }}
{{- $_ := set $exports "virtualGardenCluster" (dict "type" "${targetType}" "config" (dict "kubeconfig" $exports.kubeconfigYaml)) }}
{{- end }}
exports: {{ toJson $exports }}
`;

/** The files of a component's blueprint, by name. Each top-level field is one import or export. */
export async function blueprintFiles(component) {
  const imports = inlinedSchema(schemaFile(component, "imports"));
  const exports = inlinedSchema(schemaFile(component, "exports"));
  const fields = Object.entries(imports.properties).filter(([name]) => !["apiVersion", "kind"].includes(name));
  const data = fields.filter(([, schema]) => !schema["x-target"]);
  const targets = targetsIn(fields);

  const template = deployTemplate(fields, targets) + (await deletionTemplate(component, targets));
  const hasKubeconfig = "kubeconfigYaml" in exports.properties;
  const required = (name) => imports.required.includes(name);
  const schemaOf = (side, name) => ({ $ref: `blueprint://schemas.json#/${side}/${name}` });
  const blueprint = {
    apiVersion: "landscaper.gardener.cloud/v1alpha1",
    kind: "Blueprint",
    jsonSchemaVersion: "http://json-schema.org/draft-07/schema#",
    imports: [
      ...targets.map(({ name }) => ({ name, type: "target", required: required(name), targetType })),
      ...data.map(([name]) => ({ name, type: "data", required: required(name), schema: schemaOf("imports", name) })),
      ownImport,
    ],
    exports: [
      ...Object.keys(exports.properties).map((name) => ({ name, type: "data", schema: schemaOf("exports", name) })),
      ...(hasKubeconfig ? [{ name: "virtualGardenCluster", type: "target", targetType }] : []),
    ],
    deployExecutions: [{ name: "deploy", type: "GoTemplate", template }],
    exportExecutions: [
      { name: "export", type: "GoTemplate", template: hasKubeconfig ? exportsWithTarget : plainExports },
    ],
  };
  const lenient = (entries) => Object.fromEntries(entries.map(([name, schema]) => [name, lenientSchema(schema)]));
  return {
    "blueprint.yaml": `# Generated from schemas/${component} by "npm run generate". Do not edit.\n${dump(blueprint, { lineWidth: -1 })}`,
    "schemas.json": JSON.stringify({ imports: lenient(data), exports: lenient(Object.entries(exports.properties)) }),
  };
}

/**
 * Landscaper passes a Target only as a top-level import, so `virtualGarden.kubeconfig` becomes the import
 * `virtualGardenCluster`.
 */
function targetsIn(fields) {
  return fields.flatMap(([name, schema]) => {
    if (schema["x-target"]) return [{ name }];
    const [field] = Object.entries(schema.properties ?? {}).find(([, inner]) => inner["x-target"]) ?? [];
    return field ? [{ name: `${name}Cluster`, block: name, field }] : [];
  });
}

// Values are printed only with toJson. That avoids indentation mistakes, and a template error quotes the lines around
// it.
function deployTemplate(fields, [first, ...others]) {
  const nest = ({ name, block, field }) => `{{- if .imports.${name} }}
{{- $block := deepCopy (.imports.${block} | default dict) }}
{{- if not (hasKey $block "enabled") }}
{{- $_ := set $block "enabled" true }}
{{- end }}
{{- $_ := set $values "${block}" (set $block "${field}" .imports.${name}) }}
{{- end }}
`;
  const bySecret = (name) => `(dig "spec" "secretRef" "" (.imports.${name} | default dict))`;
  const prefer = ({ name }) => `{{- if and ${bySecret(name)} (not ${bySecret(first.name)}) }}
{{- $target = "${name}" }}
{{- end }}
`;
  return `{{- $values := pick .imports ${fields.map(([name]) => `"${name}"`).join(" ")} }}
${others
  .filter(({ block }) => block)
  .map(nest)
  .join("")}{{- /* Landscaper resolves the secretRef of the deploy item's own Target only. */}}
{{- $target := "${first.name}" }}
${others.map(prefer).join("")}{{- $options := .imports.groundwork | default dict }}
{{- $image := $options.image }}
{{- if not $image }}
{{- $image = (getResource .cd "name" "groundwork").access.imageReference }}
{{- end }}
{{- if not $image }}
{{- fail "set the import groundwork.image, or give the resource groundwork an imageReference" }}
{{- end }}
{{- $args := concat (list "--timeout" "15m") ($options.args | default list) }}
{{- if $options.exportsWithoutKeys }}
{{- $args = append $args "--exports-without-keys" }}
{{- end }}
deployItems:
  - name: groundwork
    type: landscaper.gardener.cloud/container
    target:
      import: {{ $target }}
    timeout: 20m
    config:
      apiVersion: container.deployer.landscaper.gardener.cloud/v1alpha1
      kind: ProviderConfiguration
      image: {{ toJson $image }}
      args: {{ toJson $args }}
      componentDescriptor: {{ toJson .componentDescriptorDef }}
      importValues: {{ toJson $values }}
`;
}
