import type { GardenerInput } from "../model.ts";

/** Gardenlets hash the password with bcrypt, which takes no more. */
const MOST_PASSWORD_BYTES = 72;

export function checkMonitoring({ imports: { globalMonitoring }, findings }: GardenerInput): void {
  if (Buffer.byteLength(globalMonitoring?.password ?? "") <= MOST_PASSWORD_BYTES) return;
  findings.error(
    ["globalMonitoring", "password"],
    `must have at most ${MOST_PASSWORD_BYTES} bytes, or gardenlets fail to hash it`,
  );
}
