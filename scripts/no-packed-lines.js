// An ESLint rule against two ways of saving lines that make code harder to read.

/** `const [a, b] = [x, y]`, where each name has its own value. */
function isPackedDeclaration({ id, init }) {
  return id.type === "ArrayPattern" && init?.type === "ArrayExpression" && !init.elements.some(isSpread);
}

function isSpread(node) {
  return node?.type === "SpreadElement";
}

export const noPackedLines = {
  meta: {
    type: "suggestion",
    messages: {
      spread: "Write these entries directly, without the spread.",
      declaration: "Declare each variable in a statement of its own.",
    },
  },
  create: (context) => ({
    "ObjectExpression > SpreadElement[argument.type='ObjectExpression'], ArrayExpression > SpreadElement[argument.type='ArrayExpression']"(
      node,
    ) {
      context.report({ node, messageId: "spread" });
    },
    VariableDeclarator(node) {
      if (isPackedDeclaration(node)) context.report({ node, messageId: "declaration" });
    },
  }),
};
