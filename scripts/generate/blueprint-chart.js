import { buffer } from "node:stream/consumers";
import { constants, gzipSync } from "node:zlib";
import tar from "tar-stream";

// The objects are passed as values, so Helm prints them and never evaluates them as templates. They are created in
// order.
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

/**
 * A chart, in base64, that turns each object under `hooks` into a `pre-delete` hook. The bytes are the same on every
 * machine.
 */
export async function hooksChart() {
  const pack = tar.pack();
  for (const [name, text] of Object.entries(FILES)) pack.entry({ name: `chart/${name}`, mtime: new Date(0) }, text);
  pack.finalize();
  // Different builds of zlib compress differently, except with run-length encoding.
  const archive = gzipSync(await buffer(pack), { strategy: constants.Z_RLE });
  archive[OPERATING_SYSTEM_BYTE] = 0xff;
  return archive.toString("base64");
}
