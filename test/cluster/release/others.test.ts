import { describeOpening } from "./opening.ts";

describeOpening(({ component }) => component !== "gardener");
