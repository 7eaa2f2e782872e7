import { readdirSync } from "node:fs";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";
import { noUnguardedWrite } from "./scripts/no-unguarded-write.js";
import { noFolderCycle } from "./scripts/no-folder-cycle.js";
import { noImportCycle } from "./scripts/no-import-cycle.js";
import { noPackedLines } from "./scripts/no-packed-lines.js";

const OUR_RULES = {
  "no-folder-cycle": noFolderCycle,
  "no-import-cycle": noImportCycle,
  "no-packed-lines": noPackedLines,
  "no-unguarded-write": noUnguardedWrite,
};

const components = readdirSync(`${import.meta.dirname}/src/components`);

/** What each folder of src may import of the others. */
const DIRECTIONS = {
  kube: [],
  pki: [],
  "backup-agent": [],
  credentials: ["pki", "kube/(secret-data|encryption-configuration)", "imports/document/yaml"],
  manifests: ["kube/(objects|secret-data)"],
  imports: ["pki", "schemas", "kube/quantity"],
  exports: ["schemas", "imports/(document/(yaml|text)|schema/walk)"],
  charts: ["imports", "kube"],
  "gardener-api": ["(imports|manifests|kube)/index"],
  operation: ["imports", "exports", "credentials", "manifests", "kube", "pki", "schemas"],
  components: ["(operation|gardener-api|charts|backup-agent|imports|credentials|manifests|kube|pki)/index", "schemas"],
  landscape: ["imports", "kube", "gardener-api", "operation", "components"],
  library: [
    "imports",
    "exports",
    "credentials",
    "kube",
    "pki",
    "schemas",
    "gardener-api",
    "operation",
    "components",
    "landscape",
  ],
};

function directionRule(folder, allowed, strangers = []) {
  const others = [...Object.keys(DIRECTIONS), "schemas", "cmd", "test"].filter((name) => !folder.startsWith(name));
  const except = allowed.length > 0 ? `(?!(${allowed.join("|")})[/.])` : "";
  const regex = `^(\\.\\./)+${except}(${[...others, ...strangers].join("|")})/`;
  const message = "See the import directions in docs/architecture.md.";
  return {
    files: [`src/${folder}/**`],
    rules: { "no-restricted-imports": ["error", { patterns: [{ regex, message }] }] },
  };
}

export default defineConfig(
  { ignores: ["dist", ".cache"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    plugins: { groundwork: { rules: OUR_RULES } },
    rules: {
      eqeqeq: "error",
      "groundwork/no-packed-lines": "error",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  {
    files: ["cmd/**/*.ts", "src/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "groundwork/no-folder-cycle": "error",
      "groundwork/no-import-cycle": "error",
      "max-depth": ["error", 4],
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": "error",
      "@typescript-eslint/no-non-null-assertion": "error",
    },
  },
  {
    files: ["src/components/**/*.ts", "src/landscape/**/*.ts"],
    rules: { "groundwork/no-unguarded-write": "error" },
  },
  Object.entries(DIRECTIONS).map(([folder, allowed]) => directionRule(folder, allowed)),
  directionRule("imports/supplied", [
    ...DIRECTIONS.imports,
    "kube/(objects|reader|secret-data|marks|encryption-configuration)",
  ]),
  components.map((name) =>
    directionRule(
      `components/${name}`,
      DIRECTIONS.components,
      components.filter((other) => other !== name),
    ),
  ),
  {
    files: ["test/**"],
    languageOptions: { globals: globals.mocha },
    // Chai has assertions that are properties, such as `to.be.empty`.
    rules: { "@typescript-eslint/no-unused-expressions": "off" },
  },
);
