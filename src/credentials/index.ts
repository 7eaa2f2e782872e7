export { adoptedAuthority, adoptedPair } from "./certificates/adopted.ts";
export { leafAt, planChain, type ChainPlan } from "./certificates/chain.ts";
export {
  withSecretName,
  authorityFindings,
  type AuthorityDemands,
  givenCredential,
  leafFindings,
} from "./certificates/checks.ts";
export { expiriesOf, type FoundCertificate } from "./certificates/expiry.ts";
export { certificateId, ownCertificateIds, separateFedBack } from "./certificates/fed-back.ts";
export { signersToStore, type GeneratedSigners } from "./certificates/generated.ts";
export { planLeaf } from "./certificates/leaf.ts";
export { certificatesIn, signs } from "./certificates/material.ts";
export { reportOf, type Credential, type Finding, type Report } from "./certificates/report.ts";
export {
  planLeafRotation,
  planRotation,
  type LeafRotation,
  type PlanContext,
  type Rotation,
} from "./certificates/rotation.ts";
export { planChainRotation, serverSteps, type ChainRotation, type ServerStep } from "./certificates/server.ts";
export { chainInUse, recoverChain, type Recovered } from "./certificates/sources.ts";
export { servedChain, servedTrust, writtenBack, type Chain, type StoredChain } from "./certificates/stored.ts";
export type { AuthorityRow, ChainTable, LeafRow, StoredCertificate, StoredPair } from "./certificates/table.ts";
export type { Phase, TrustStep } from "./certificates/trust.ts";
export {
  isSignedWith,
  planSigningRotation,
  signerOf,
  type RotatingKeys,
  type SigningStep,
} from "./signing-rotation.ts";
export {
  keyFingerprint,
  planSigningKey,
  publicKeyOf,
  signingKeyRecord,
  tokenSuffix,
  type SigningKeys,
} from "./signing-key.ts";
export { mapSteps, stageTitles, stepAt, type Steps } from "./steps.ts";
export { configurationOf, rulesOf, type EncryptionConfiguration } from "./encryption/configuration.ts";
export { planEncryption } from "./encryption/index.ts";
export { PROVIDERS } from "../kube/encryption-configuration.ts";
export { idOf, shortFingerprint, type Key } from "./encryption/keys.ts";
export type { ApiServer, Sources } from "./encryption/request.ts";
export { keysOf, NO_ENCRYPTION, writerFor, type Rules } from "./encryption/rules.ts";
export { afterRun, mapConfigurations, withProgress, type EncryptionState } from "./encryption/state.ts";
export { inForce } from "./encryption/widen.ts";
export type { Step } from "./encryption/steps.ts";
export { kubeconfigContents, kubeconfigText, withClient } from "./kubeconfig.ts";
export { storedPair } from "./stored-pair.ts";
export { claimsOf, planToken, tokenCredential } from "./token.ts";
