import { eventually } from "../../bed/index.ts";

/** What the release's `history` says, once the Lease of a killed run has run out. */
export function historyOf(command, input) {
  return eventually(async () => {
    const { code, stdout, stderr } = await command.run(["history", "--output=json"], input);
    if (code !== 0) throw Object.assign(new Error(`history ended with ${code}:\n${stdout}${stderr}`), { final: true });
    const { installations } = JSON.parse(stdout);
    return installations.every(({ runs }) => runs.every(({ result }) => result !== "running")) && installations;
  });
}
