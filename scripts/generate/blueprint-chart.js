import { buffer } from "node:stream/consumers";
import { constants, gzipSync } from "node:zlib";
import tar from "tar-stream";

// The objects are values, which Helm prints and never runs as templates. Their order is the order of creation.
const FILES = {
  "Chart.yaml": "apiVersion: v2\nname: groundwork-deletion\nversion: 1.0.0\n",
  "templates/hooks.yaml": `{{- range $weight, $object := .Values.hooks }}
{{- $annotations := dict "helm.sh/hook" "pre-delete" "helm.sh/hook-weight" (toString $weight) }}
{{- $_ := set $annotations "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $_ := set $object.metadata "annotations" $annotations }}
---
{{ toJson $object }}
{{- end }}
`,
};
const OPERATING_SYSTEM_BYTE = 9;

/** In base64, a chart that makes a `pre-delete` hook of each object under `hooks`. Every machine gives the same bytes. */
export async function hooksChart() {
  const pack = tar.pack();
  for (const [name, text] of Object.entries(FILES)) pack.entry({ name: `chart/${name}`, mtime: new Date(0) }, text);
  pack.finalize();
  // Builds of zlib differ in the repetitions that they find, but not in runs of one byte.
  const archive = gzipSync(await buffer(pack), { strategy: constants.Z_RLE });
  archive[OPERATING_SYSTEM_BYTE] = 0xff;
  return archive.toString("base64");
}
