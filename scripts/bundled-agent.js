import { tsImport } from "tsx/esm/api";

/** An esbuild plugin that puts the backup agent's finished text in place of src/backup-agent/script.ts. */
export function bundledAgent() {
  return {
    name: "bundled-agent",
    setup(build) {
      build.onLoad({ filter: /src[\\/]backup-agent[\\/]script\.ts$/ }, async () => {
        const { agentScript } = await tsImport("../src/backup-agent/script.ts", import.meta.url);
        return { contents: `export const agentScript = () => ${JSON.stringify(agentScript())};` };
      });
    },
  };
}
