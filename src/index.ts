export type { Finding } from "./imports/findings.ts";
export type { Image } from "./imports/format.ts";
export type * from "./library/api.ts";
export type * from "./operation/reports/backup-types.ts";
export type * from "./operation/reports/types.ts";
export {
  validateCAConfigurationFromSecretReferences,
  validateTLSConfigurationFromSecretReferences,
} from "./library/certificates.ts";
export { OperationError } from "./library/error.ts";
export { newOperation } from "./library/operation.ts";
