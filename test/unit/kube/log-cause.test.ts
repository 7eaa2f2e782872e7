// The lines are as Gardener v1.149.3, etcd and klog print them, with fewer repeats and stack frames.
import { expect } from "chai";
import { causeIn } from "../../../src/kube/workloads/log-cause.ts";
import { Redactor } from "../../../src/operation/redaction/redactor.ts";

const json = (level, msg, more) => JSON.stringify({ level, ts: "2026-12-27T10:03:01.443Z", msg, ...more });
const text = (level, msg) => `2026-12-27T10:03:01.443Z\t${level.toUpperCase()}\t${msg}`;
const starting = json("info", "Starting gardener-apiserver", { version: "v1.149.3" });
const grpc = (error) =>
  `[core] [Channel #1 SubChannel #3] grpc: addrConn.createTransport failed to connect to {Addr: "db.default.svc:2379", ServerName: "db.default.svc:2379", }. Err: ${error}`;
const transport = (error) => grpc(`connection error: desc = "${error}"`);
const cancelled = transport("transport: Error while dialing: dial tcp: lookup db.default.svc: operation was canceled");
const noHost = transport(
  "transport: Error while dialing: dial tcp: lookup db.default.svc on 10.244.0.1:53: server misbehaving",
);
const refused = transport("error reading server preface: remote error: tls: bad certificate");
const brokenPipe = grpc("write tcp 10.244.0.11:35588->10.96.180.57:2379: write: broken pipe");
const untrusted = transport(
  "transport: authentication handshake failed: tls: failed to verify certificate: x509: certificate signed by unknown authority",
);
const timedOut = "panic: context deadline exceeded";
const stack = [
  "github.com/spf13/cobra.(*Command).ExecuteContext(0x0?, {0x42bddc0?, 0x2403ef1f0050?})",
  "\tgithub.com/spf13/cobra@v1.10.2/command.go:1064 +0x47",
  "main.main()",
  "\tcmd/gardener-apiserver/main.go:23 +0x3b",
];
const withoutEtcd = (format, ...lines) => [
  starting,
  ...[cancelled, ...lines, "Waiting for caches to sync"].map((line) => format("info", line)),
  timedOut,
  "",
  "goroutine 1 [running]:",
  ...stack,
];
const withUsage = (error) => [`Error: ${error}`, "Usage:", "  gardener-scheduler [flags]", "", "Flags:", "", error];
const strategy =
  'schedulers.shoot.strategy: Unsupported value: "Nearest": supported values: "SameRegion", "MinimalDistance"';
const forbidden =
  'failed to list *v1beta1.Project: projects.core.gardener.cloud is forbidden: User "system:serviceaccount:garden:default" cannot list resource "projects"';
const cannotWatch = json("error", "Failed to watch", { error: forbidden, stacktrace: stack.join("\n") });
const badExpression = `invalid authentication configuration: jwt[0].claimValidationRules[0].expression: Invalid value: "claims.hd = 'example.com'": compilation failed: ERROR: <input>:1:11: Syntax error: token recognition error at: '= '`;
const extraneous = "ERROR: <input>:1:13: Syntax error: extraneous input ''example.com'' expecting <EOF>";
const unsynced = json("info", "Cache sync check failed, but deadline not yet exceeded", {
  error: "informers not synced yet",
});

describe("the cause in the log of", () => {
  for (const [title, log, cause, ended = true] of [
    ["an API server whose etcd has no address", withoutEtcd(json, noHost, noHost, cancelled), [noHost, timedOut]],
    ["the same in text format", withoutEtcd(text, noHost), [noHost, timedOut]],
    ["an API server whose certificate etcd refuses", withoutEtcd(json, refused, brokenPipe), [refused, timedOut]],
    ["the same where it saw only broken pipes", withoutEtcd(json, brokenPipe), [brokenPipe, timedOut]],
    ["an API server that does not trust etcd", withoutEtcd(json, untrusted), [untrusted, timedOut]],
    ["a program with an unknown flag", withUsage("unknown flag: --nope"), ["Error: unknown flag: --nope"]],
    ["a program with a bad configuration", withUsage(strategy), [`Error: ${strategy}`]],
    [
      "a program with plain last words after other errors",
      [starting, cannotWatch, "Error: unrecognized feature gate: Nope"],
      ["Error: unrecognized feature gate: Nope"],
    ],
    ["a program whose error goes on", ["Error: [a is wrong,", " b too]", "Usage:"], ["Error: [a is wrong,", "b too]"]],
    [
      "etcd with an unknown flag",
      ["flag provided but not defined: -nope", "Usage:", "", "  etcd grpc-proxy", "    Run the stateless proxy."],
      ["flag provided but not defined: -nope"],
    ],
    [
      "etcd without a data directory",
      [
        "2026-12-27 10:03:39.927875 I | embed: snapshot count = 100000",
        "2026-12-27 10:03:39.927987 C | etcdmain: cannot access data directory: mkdir /nope: permission denied",
      ],
      ["etcdmain: cannot access data directory: mkdir /nope: permission denied"],
    ],
    [
      "a program that ends with a fatal entry",
      [json("fatal", "discovery failed", { error: "member has already been bootstrapped" })],
      ["discovery failed: member has already been bootstrapped"],
    ],
    [
      "a program that ends through klog",
      [
        "I1227 10:03:01.443000       1 main.go:1] Version: 1",
        "F1227 10:03:01.443000       1 main.go:9] no cloud",
        ...stack,
      ],
      ["no cloud"],
    ],
    [
      "a kube-apiserver with a bad CEL expression",
      [
        `W0102 10:08:40.868819       1 logging.go:55] ${transport("dial tcp 127.0.0.1:2379: connect: connection refused")}`,
        'E0102 10:08:40.878388       1 run.go:72] "command failed" err=<',
        `\t${badExpression}`,
        "\t | claims.hd = 'example.com'",
        "\t | ..........^",
        `\t${extraneous}`,
        "\t | claims.hd = 'example.com'",
        "\t | ............^",
        " >",
        "",
      ],
      [`"command failed" err=${badExpression} ${extraneous}`],
    ],
    [
      "a running program whose error has two values of several lines",
      [
        'E0102 10:08:40.878388       1 a.go:1] "Sync failed" err=<',
        "\ta",
        "\tb",
        " > body=<",
        "\tc",
        " > try=2",
        starting,
      ],
      ['"Sync failed" err=a b body=c try=2'],
      false,
    ],
    [
      "a program with a list of errors",
      ["Error: 2 errors occurred:", "\t* a is wrong", "\t* b too", "", "Usage:"],
      ["Error: 2 errors occurred: * a is wrong * b too"],
    ],
    ["a program in no known format", ["a", "b", "c", "d", ""], ["b", "c", "d"]],
    ["a silent program", [""], []],
    ["the end of a stack trace", stack, []],
    ["a running program that lacks a right", [cannotWatch, unsynced], [`Failed to watch: ${forbidden}`], false],
    ["a running program that is only slow", [starting, json("info", cancelled), unsynced], [], false],
  ]) {
    it(`${title} is ${cause.length} lines`, () =>
      expect(causeIn(log.join("\n"), ended, (line) => line)).to.deep.equal(cause));
  }
});

describe("the cause holds no part of a secret", () => {
  const secret = 'open "sesame"\nsecond  half';
  const redactor = new Redactor();
  redactor.add([secret, "correct horse battery staple"]);
  for (const [title, log] of [
    ["that spans lines", `Error: bad value ${secret}`],
    ["that klog has indented", `E0102 10:08:40.878388 1 a.go:1] "Bad" err=<\n\t${secret.replace("\n", "\n\t")}\n >`],
    ["that is quoted within JSON", json("fatal", `bad value ${JSON.stringify(secret)}`)],
    ["that lies where a long line is cut", `Error: ${"x".repeat(278)} correct horse battery staple ${"y".repeat(900)}`],
  ]) {
    it(title, () =>
      expect(causeIn(log, true, redactor.masker()).join("\n"))
        .to.include("***")
        .and.not.match(/sesame|half|correct/),
    );
  }
});
