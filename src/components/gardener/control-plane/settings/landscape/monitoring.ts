import type { GardenerInput } from "../../model.ts";

/** Gardenlets hash the password with bcrypt, which takes no more. */
const MAX_PASSWORD_BYTES = 72;

export function checkMonitoring({ imports: { globalMonitoring }, findings }: GardenerInput): void {
  if (Buffer.byteLength(globalMonitoring?.password ?? "") <= MAX_PASSWORD_BYTES) return;
  findings.error(
    ["globalMonitoring", "password"],
    `must have at most ${MAX_PASSWORD_BYTES} bytes, or gardenlets fail to hash it`,
  );
}
