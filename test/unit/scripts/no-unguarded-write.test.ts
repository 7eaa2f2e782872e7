import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { Linter } from "eslint";
import typescript from "typescript-eslint";
import { noUnguardedWrite } from "../../../scripts/no-unguarded-write.js";
import { temporaryFolder } from "../../bed/groundwork.ts";

const PRELUDE =
  "declare class Cluster { with(): Cluster; patch; create; call; get }; declare const cluster: Cluster, writer: { patch };";

const cases = {
  "cluster.patch({})": "write",
  "cluster.with().create({}, { dryRun: false })": "write",
  'cluster["patch"]({})': "write",
  "const { patch } = cluster": "write",
  'cluster.call({ method: "POST" })': "write",
  'import "node:https"': "connection",
  'import { KubeConfig } from "@kubernetes/client-node"': "connection",
  'fetch("https://127.0.0.1")': "connection",
  "cluster.get({})": undefined,
  "cluster.create({}, { dryRun: true })": undefined,
  'cluster.call({ method: "GET" })': undefined,
  "writer.patch({})": undefined,
  'import type { V1Pod } from "@kubernetes/client-node"': undefined,
};

describe("the lint rule against writes that pass by the engine", () => {
  let messages;
  before(() => {
    const cwd = temporaryFolder();
    const text = [PRELUDE, ...Object.keys(cases)].join(";\n");
    writeFileSync(join(cwd, "a.ts"), text);
    writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions: { lib: ["es5"], types: [] } }));
    const config = {
      files: ["*.ts"],
      languageOptions: { parser: typescript.parser, parserOptions: { project: true, tsconfigRootDir: cwd } },
      plugins: { our: { rules: { noUnguardedWrite } } },
      rules: { "our/noUnguardedWrite": 2 },
    };
    messages = new Linter({ cwd }).verify(text, config, join(cwd, "a.ts"));
  });

  for (const [index, [code, expected]] of Object.entries(cases).entries()) {
    it(`${expected ? "refuses" : "passes"} ${code}`, () => {
      const found = messages.filter(({ line, fatal }) => fatal || line === index + 2).map(({ messageId }) => messageId);
      expect(found).to.deep.equal(expected ? [expected] : []);
    });
  }
});
