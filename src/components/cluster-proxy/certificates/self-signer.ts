import { describeRef } from "../../../kube/objects.ts";
import type { Credential } from "../../../operation/plan.ts";
import { Refusal } from "../../../operation/refusal.ts";
import { DAY_MS, fingerprint, issueAuthority, parseCertificate, type Pair } from "../../../pki/index.ts";
import { ensureAuthority, issueOptions } from "../../common/ensure.ts";
import { checkAuthority, suppliedCredential } from "../../common/supplied-checks.ts";
import { pairOf, readFromSecret, type Supplied } from "../../common/supplied.ts";
import type { Manager } from "../manager.ts";
import { BLOCK, PROXY_SUBJECT, SERVER_CA_SECRET } from "../names.ts";
import type { Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { SIGNER_FIELD, inspectSignerSecret, type SignerSecret } from "./signer-secret.ts";
import { isChanging } from "./trust.ts";

const NAME = "signer";
const VALIDITY_MS = 3650 * DAY_MS;

export interface Signer {
  /** The signing certificate alone: trusting a root above it would admit all that the root has ever signed. */
  pair: Pair;
  secret: SignerSecret;
  /** Whether this run starts a requested rotation. */
  rotating: boolean;
  remembered: Pick<State, "generated" | "known" | "suppliedIn" | "rotationId">;
  credentials: Credential[];
  keyChanges: string[];
}

/** Chooses the CA that every leaf must end up signed by: the user's, the stored one, or a new one. */
export class SelfSigner {
  readonly #manager: Manager;
  readonly #settings: Settings;

  constructor(manager: Manager, settings: Settings) {
    this.#manager = manager;
    this.#settings = settings;
  }

  /** `trustedNow` is what the server's CA Secret holds. */
  async choose(trustedNow: string | undefined): Promise<Signer> {
    const { state, findings, now } = this.#manager.observation;
    const { block, rotation, inlineSigner } = this.#settings;
    const secret = inspectSignerSecret(this.#manager, this.#settings);
    const given = inlineSigner ?? this.#fromSecret(secret);
    const replaceable = block.signer.managed && given?.secret !== undefined && !given.secret.managedBy;
    const meansOurs = given && (inlineSigner || replaceable) && state?.known.includes(fingerprint(given.crt));
    const theirs = meansOurs && state?.generated ? undefined : given;
    if (!given && !state?.generated) this.#refuseToInvent(secret, trustedNow);

    const newId = Boolean(rotation.id) && rotation.id !== state?.rotationId;
    const rotating = state !== undefined && (newId || (rotation.rotate && !isChanging(state)));
    const suppliedIn = !inlineSigner && secret.theirs ? secret.ref.name : undefined;
    const common = { secret, rotating };
    const remembered = { known: state?.known ?? [], suppliedIn, rotationId: rotation.id || state?.rotationId };

    if (theirs) checkAuthority(theirs, { findings, now });
    findings.throwIfErrors();
    if (theirs?.key && !(rotating && replaceable)) {
      if (rotating) findings.warn(theirs.path, "the signer is yours, so the rotation replaces only what it signed");
      const pair = { crt: parseCertificate(theirs.crt).pem, key: theirs.key };
      return { ...common, pair, remembered, credentials: [suppliedCredential(NAME, "ca", theirs)], keyChanges: [] };
    }

    const spec = { commonName: PROXY_SUBJECT, ...issueOptions(block.signer, VALIDITY_MS) };
    const current = pairOf(theirs) ?? state?.generated ?? pairOf(secret.held);
    const kept = await ensureAuthority({ name: NAME, current, spec, now });
    const because = kept.issued ? undefined : rotating ? "a rotation was requested" : kept.rotationDue;
    const pair = because === undefined ? kept.pair : await issueAuthority(spec, now);
    const known = [...new Set([...remembered.known, ...[current ?? pair, pair].map(({ crt }) => fingerprint(crt))])];
    return {
      ...common,
      pair,
      remembered: { ...remembered, generated: pair, known },
      credentials: kept.credentials,
      keyChanges: because === undefined ? kept.keyChanges : [`Rotate the ${NAME}, because ${because}`],
    };
  }

  #fromSecret({ live, theirs }: SignerSecret): Supplied | undefined {
    const { findings } = this.#manager.observation;
    const supplied = live && theirs ? readFromSecret(live, "signer", { path: SIGNER_FIELD, findings }) : undefined;
    findings.throwIfErrors();
    return supplied;
  }

  /** A new signer in place of a lost one would lock out every agent and client that Groundwork does not know of. */
  #refuseToInvent({ ref }: SignerSecret, trustedNow: string | undefined): void {
    const { state, runtime } = this.#manager.observation;
    const missing = `${describeRef(ref)} does not exist in the ${runtime.label}`;
    if (state?.suppliedIn === ref.name) {
      throw new Refusal(
        `${missing}, and it held your signer. Restore it, or set ${BLOCK}.signer.secretName to another name ` +
          "to rotate to a generated signer.",
      );
    }
    if (!state && trustedNow) {
      throw new Refusal(
        `${missing}, but the Secret ${SERVER_CA_SECRET} shows that a proxy is installed. Copy its signer there, ` +
          `or delete ${SERVER_CA_SECRET} to start over with a generated signer.`,
      );
    }
  }
}
