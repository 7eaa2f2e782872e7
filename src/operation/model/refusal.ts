/** The live state forbids the operation, and nothing was written. The message gives cause and remedy. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}

/**
 * A Target leads to a cluster whose marks show it to be another one. Nothing is written there, not even a failure's
 * status.
 */
export class WrongCluster extends Refusal {}

/** The state is damaged or too new. Nothing is written, because only the state says which objects are ours. */
export class UnreadableState extends Refusal {}
