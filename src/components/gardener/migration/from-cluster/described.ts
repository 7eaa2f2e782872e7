import type { SecretKey } from "../../../../kube/index.ts";
import type { OutsideValue } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import { workloadName, type Role } from "../../control-plane/index.ts";

/** One block of the imports. Its undefined fields count as absent. */
export interface ImportsBlock {
  fields: object | undefined;
  outside?: OutsideValue[];
  advice?: string[];
}

const FOLDER = "secrets";

export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return Object.values(value ?? {}).some((item) => item !== undefined) ? value : undefined;
}

export function fromSecret(file: string, { name, key }: SecretKey, text: string): OutsideValue {
  const template = `{{index .data "${key}" | base64decode}}`;
  return {
    file: `${FOLDER}/${file}`,
    text,
    kubectl: `-n ${NAMESPACE} get secret ${name} -o go-template='${template}'`,
  };
}

export function fromVariable(role: Role, container: string, name: string, text: string): OutsideValue {
  const path = `{.spec.template.spec.containers[?(@.name=="${container}")].env[?(@.name=="${name}")].value}`;
  const kubectl = `-n ${NAMESPACE} get deployment ${workloadName(role)} -o jsonpath='${path}'`;
  return { file: `${FOLDER}/${role}-${name}`, text, kubectl };
}

/** A block that is made of these parts, with their files and their advice. */
export function joinBlocks(fields: object, parts: readonly ImportsBlock[]): Required<ImportsBlock> {
  return {
    fields,
    outside: parts.flatMap(({ outside = [] }) => outside),
    advice: parts.flatMap(({ advice = [] }) => advice),
  };
}
