import { chmod } from "node:fs/promises";
import { build } from "esbuild";
import { compiledSchemas } from "./compiled-schemas.js";

const root = `${import.meta.dirname}/..`;
const outfile = `${root}/dist/groundwork.cjs`;

await build({
  absWorkingDir: root,
  entryPoints: ["cmd/main.ts"],
  outfile,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  minifyWhitespace: true,
  minifySyntax: true,
  banner: { js: "#!/usr/bin/env node" },
  plugins: [compiledSchemas()],
  logLevel: "warning",
});
await chmod(outfile, 0o755);
