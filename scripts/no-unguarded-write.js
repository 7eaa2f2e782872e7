// An ESLint rule that needs types. A component writes by its waves and by its tasks' `write`, and in no other way.

const WRITING = new Set(["apply", "create", "update", "patch", "delete", "call"]);
const OWN_CONNECTIONS = /^(node:)?(https?|http2|tls|child_process)$|^(ws|undici)$/;

function hasProperty(node, name, value) {
  return (
    node.type === "ObjectExpression" &&
    node.properties.some((property) => property.key?.name === name && property.value.value === value)
  );
}

/** A dry run or a GET, spelled out where it is called. */
function storesNothing({ parent }) {
  const given = parent.type === "CallExpression" ? parent.arguments : [];
  return given.some((node) => hasProperty(node, "dryRun", true) || hasProperty(node, "method", "GET"));
}

export const noUnguardedWrite = {
  meta: {
    type: "problem",
    messages: {
      write: "Cluster.{{name}} passes by the engine's guards. Desire the object, or use a task's effects and write().",
      connection: "A component opens no connection of its own. Use the readers and writers that it is given.",
    },
  },
  create(context) {
    const { getTypeAtLocation } = context.sourceCode.parserServices;
    const isCluster = (node) => getTypeAtLocation(node).getNonNullableType().getSymbol()?.name === "Cluster";
    return {
      MemberExpression(node) {
        const name = node.computed ? node.property.value : node.property.name;
        if (!WRITING.has(name) || !isCluster(node.object) || storesNothing(node)) return;
        context.report({ node, messageId: "write", data: { name } });
      },
      "ObjectPattern > Property"(node) {
        if (!WRITING.has(node.key.name) || !isCluster(node.parent)) return;
        context.report({ node, messageId: "write", data: { name: node.key.name } });
      },
      "ImportDeclaration[importKind='value'], ImportExpression"({ source }) {
        const isClient = source.value === "@kubernetes/client-node";
        if (isClient || OWN_CONNECTIONS.test(source.value)) context.report({ node: source, messageId: "connection" });
      },
      "CallExpression[callee.name='fetch']": (node) => context.report({ node, messageId: "connection" }),
    };
  },
};
