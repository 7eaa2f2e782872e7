import { Option } from "commander";
import { components } from "../../src/landscape/components.ts";
import { FLAGS } from "../flags.ts";
import { kubeconfigFlags } from "../kubeconfigs.ts";
import type { Definitions } from "./definition.ts";

export function initCommands(): Definitions {
  return {
    init: {
      summary: "write starting imports, or imports that describe a running Helm installation",
      example: "--version v1.149.3 --landscape",
      options: [
        ...kubeconfigFlags().filter(({ long = "" }) => !/^--(hosted|seed)-/.test(long)),
        new Option(
          "--hosted-kubeconfig <file>",
          "the kubeconfig of the hosted or managed cluster, for components other than Gardener",
        ),
        new Option("--version <version>", "the version to deploy"),
        new Option("--etcd-url <url>", "the URL at which Gardener's pods reach etcd"),
        new Option("--landscape", "let Groundwork deploy etcd and the virtual garden too").conflicts([
          "etcdUrl",
          "componentDescriptor",
          "gardenKubeconfig",
          "hostedKubeconfig",
        ]),
        new Option("--from-cluster", "write imports for a Gardener that was installed with its Helm chart").conflicts([
          "landscape",
          "etcdUrl",
          "componentDescriptor",
          "hostedKubeconfig",
        ]),
        new Option("--component <name>", "what to deploy (default: gardener)").choices(
          components.flatMap(({ name, starter }) => (starter ? name : [])),
        ),
        new Option("--imports <file>", "where to write the imports (default: imports.yaml)"),
        new Option(
          "--component-descriptor <file>",
          "where to write the descriptor (default: component-descriptor.yaml)",
        ),
        FLAGS.unsupportedVersion(),
        FLAGS.output(),
      ],
      run: async (context) => (await import("../commands/init.ts")).initCommand(context),
    },
  };
}
