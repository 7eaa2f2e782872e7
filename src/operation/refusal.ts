/** The live state forbids the operation, and nothing was written. The message gives cause and remedy. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}
