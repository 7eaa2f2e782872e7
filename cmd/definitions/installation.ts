import { Option } from "commander";
import { deleteCommand, reconcileCommand } from "../commands/operations.ts";
import { FLAGS, inputFlags } from "../flags.ts";
import { FILES, reading, type Definitions } from "./definition.ts";

/** The commands that work on an installation of any component. */
export function installationCommands(): Definitions {
  return {
    reconcile: {
      summary: "install, update or repair the component, and write the exports",
      example: `${FILES} --exports exports.yaml`,
      options: [...reading(), FLAGS.exports(), FLAGS.withoutKeys(), FLAGS.wait(), FLAGS.confirm()],
      run: reconcileCommand,
      writesExports: true,
    },
    delete: {
      summary: "remove the component, but keep its keys and namespaces",
      example: FILES,
      options: [...reading(), FLAGS.wait(), FLAGS.force(), FLAGS.purge(), FLAGS.confirm()],
      run: deleteCommand,
    },
    validate: {
      summary: "check the imports and the descriptor, without network access",
      example: FILES,
      options: [...inputFlags(), FLAGS.output()],
      run: async (context) => (await import("../commands/validate.ts")).validateCommand(context),
    },
    plan: {
      summary: "show what reconcile would change, field by field; exits 3 if there are changes",
      example: FILES,
      options: [
        ...reading("markdown"),
        FLAGS.confirm(),
        new Option("--all", "also show changes that do not affect behaviour, such as bookkeeping labels"),
      ],
      run: async (context) => (await import("../commands/plan.ts")).planCommand(context),
    },
    status: {
      summary: "show health, versions, drift and expiry; exits 3 if there is a problem",
      example: `${FILES} --output prometheus`,
      options: reading("prometheus"),
      run: async (context) => (await import("../commands/status.ts")).statusCommand(context),
    },
    render: {
      summary: "print the desired objects of each cluster",
      example: `${FILES} --cluster runtime`,
      options: [
        ...reading(),
        new Option("--cluster <cluster>", "print only this cluster's objects").choices([
          "runtime",
          "garden",
          "hosted",
          "seed",
          "second",
        ]),
        new Option("--offline", "print the objects of a first installation, without contacting any cluster"),
        new Option("--show-secrets", "print secret values instead of masking them"),
      ],
      run: async (context) => (await import("../commands/render.ts")).renderCommand(context),
    },
    history: {
      summary: "list the most recent runs that changed something, and their changes",
      example: "--kubeconfig runtime.kubeconfig",
      options: [
        ...reading(),
        new Option("--namespace <name>", "if no imports are given, search only this namespace"),
        new Option("--all", "list all recorded objects of each run"),
      ],
      run: async (context) => (await import("../commands/history.ts")).historyCommand(context),
    },
    diagnose: {
      summary:
        "check the path from etcd to the Seeds, and show the first failure and its remedy; exits 3 if there is a problem",
      example: "--kubeconfig runtime.kubeconfig --bundle incident.tar.gz",
      options: [
        ...reading(),
        new Option("--bundle <file>", "also save the findings and logs as a .tar.gz file, without secret values"),
      ],
      run: async (context) => (await import("../commands/diagnose.ts")).diagnoseCommand(context),
    },
    watch: {
      summary: "keep running, and reconcile when objects drift, the input changes or a renewal is due",
      example: `${FILES} --exports exports.yaml --listen :8080`,
      options: [
        ...reading(),
        FLAGS.exports(),
        FLAGS.withoutKeys(),
        FLAGS.wait(),
        FLAGS.confirm(),
        new Option("--listen <host:port>", "serve /healthz, /readyz and /metrics at this address"),
      ],
      run: async (context) => (await import("../commands/watch.ts")).watchCommand(context),
      writesExports: true,
    },
  };
}
