import { RuleTester } from "eslint";
import { noPackedLines } from "../../../scripts/no-packed-lines.js";

const refused = (code, messageId) => ({ code, errors: [{ messageId }] });

new RuleTester().run("the lint rule against packed lines", noPackedLines, {
  valid: [
    "const one = { ...base, a, b };",
    "const one = { ...(flag && { a }) };",
    "const [first, second] = await Promise.all([a, b]);",
    "const [first] = [...set];",
    "[a, b] = [b, a];",
  ],
  invalid: [
    refused("const one = { ...{ a, b }, c };", "spread"),
    refused("const one = [...[a, b], c];", "spread"),
    refused("const [a, b] = [x, y];", "declaration"),
    refused("let [a, b] = [x, y];", "declaration"),
  ],
});
