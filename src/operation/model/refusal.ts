/** The live state forbids the operation, and nothing was written. The message gives cause and remedy. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}

/** A Target leads to a cluster that is marked as another. Nothing there is written, not even a failure's status. */
export class WrongCluster extends Refusal {}

/** The state is damaged or too new. Nothing is written, since it alone says which objects are ours. */
export class UnreadableState extends Refusal {}
