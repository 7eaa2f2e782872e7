// The real age program, as the second reader and writer of what Groundwork seals.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { temporaryFolder } from "./groundwork.ts";

/** A unit test sets `BED_AGE_DIR` itself, from `findAge()`. */
export function ageProgram(name = "age") {
  return join(process.env.BED_AGE_DIR || join(process.env.BED_DIR, "bin"), name);
}

export function age(args, input) {
  return execFileSync(ageProgram(), args, { input, stdio: "pipe" });
}

/** A new key from age-keygen: its file, the file's text, the private key alone, and the public key. */
export function ageKey() {
  const file = join(temporaryFolder(), "key.txt");
  execFileSync(ageProgram("age-keygen"), ["-o", file], { stdio: "pipe" });
  const text = readFileSync(file, "utf8");
  return { file, text, secret: /^AGE-SECRET.*/m.exec(text)[0], recipient: /age1\w+/.exec(text)[0] };
}

/** The content of `sealedKeys` in the text of sealed exports, opened with the commands that docs/backup.md gives. */
export function openedWithAge(text, { file }) {
  const armored = execFileSync("sed", ["-n", "/BEGIN AGE/,/END AGE/s/^ *//p"], { input: text });
  return load(age(["--decrypt", "--identity", file], armored).toString());
}
