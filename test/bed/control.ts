import { controlUrl } from "./layout.ts";

/** Calls one of the daemon's operations (see daemon/main.ts). */
export async function control(operation, ...args) {
  const response = await fetch(`${controlUrl}/${operation}`, { method: "POST", body: JSON.stringify(args) });
  const { result, error } = await response.json();
  if (error) throw new Error(`test bed: ${operation}: ${error}`);
  return result;
}
