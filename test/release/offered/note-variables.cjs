// Loaded before the command. It lists the variables that the command looks up, in the file that VARIABLES_READ names.
const { appendFileSync } = process.getBuiltinModule("node:fs");

const file = process.env.VARIABLES_READ;
const names = new Set();
process.env = new Proxy(process.env, {
  get(variables, name) {
    names.add(String(name));
    return variables[name];
  },
});
process.on("exit", () => appendFileSync(file, `${[...names].join("\n")}\n`));
