import { isFields } from "../json.ts";

interface Line {
  text: string;
  level?: "fatal" | "error" | "info";
}

const LEVELS: [RegExp, Line["level"]][] = [
  [/^(f|c|fatal|panic|dpanic)$/i, "fatal"],
  [/^(e|err|error)$/i, "error"],
];
/** The prefixes of klog, zap's console format and etcd. The capture group is the log level. */
const PREFIXES = [
  /^([IWEF])\d{4} [\d:.]+ +\d+ \S+\] /,
  /^\d{4}-[\d-]+T\S+\t(\w+)\t/,
  /^\d{4}-[\d-]+ [\d:.]+ ([A-Z]) \| /,
];
const FATAL_PREFIX = /^(panic|fatal error|fatal|\w*error):|^flag provided but not defined/i;
/** Kubernetes' programs log their last words as a mere error. */
const COMMAND_FAILED = /^"?command failed\b/;
/** klog writes a value of several lines as `name=<`, then lines that begin with a tab, and then ` >`. */
const KLOG_VALUE = /=<\n((?:\t.*\n)*)(?: >|$)/g;
/** Go's lists of errors have one item on each line. */
const LIST_ITEM = /\n\t\* /g;
/** CEL repeats a faulty expression, and points at the fault in a second line. */
const CEL_POINTER = /^ \| .*\n \| \.*\^\n/gm;
/** Stands for a line break within one message. */
const INNER_BREAK = "\r";
const STACK_FRAME = /^(\t|goroutine \d+ |created by |\[signal | +at )|^\S+\(.*\)$|^[\w.-]+\/\S+$|^main\.\S+$/;
/** Fatal messages that only show that something else went wrong earlier. */
const VAGUE = /deadline exceeded|timed out|timeout|context canceled|cache.* sync|leader election lost/i;
/** Error patterns, the most informative first. For example, a rejected certificate also causes connection errors. */
const COMPLAINTS = [
  /x509:|tls: |forbidden|unauthorized|permission denied/i,
  /no such host|server misbehaving|connection refused|i\/o timeout|no route to host|is unreachable/i,
  /failed to connect/i,
];
/** Healthy programs print these too. */
const NOISE = /operation was canceled|TLS handshake error from/;
const MAX_LINES = 3;
const MAX_LINE_LENGTH = 600;
/** How many lines before the end of the log are searched for an error. */
const RECENT_LINES = 100;

function levelOf(word: unknown): Line["level"] {
  return LEVELS.find(([pattern]) => typeof word === "string" && pattern.test(word))?.[1] ?? "info";
}

function jsonLine(raw: string): Line | undefined {
  try {
    const entry: unknown = raw.startsWith("{") ? JSON.parse(raw) : undefined;
    if (!isFields(entry)) return undefined;
    const words = [entry.msg ?? entry.message, entry.error ?? entry.err].filter((each) => typeof each === "string");
    return { text: words.join(": ") || raw, level: levelOf(entry.level ?? (entry.err && "error")) };
  } catch {
    return undefined;
  }
}

/** Splits the log into messages. A message may have several lines. */
function messagesIn(log: string): string[] {
  const inOneLine = (_: string, lines: string): string =>
    `=${lines.replace(/^\t/gm, "").replace(CEL_POINTER, "").trimEnd().replaceAll("\n", INNER_BREAK)}`;
  return log.replace(/\r\n?/g, "\n").replace(KLOG_VALUE, inOneLine).replace(LIST_ITEM, `${INNER_BREAK}* `).split("\n");
}

function parse(message: string): Line {
  const line = parseFormat(message.replaceAll(INNER_BREAK, "\n"));
  return line.level === "error" && COMMAND_FAILED.test(line.text) ? { ...line, level: "fatal" } : line;
}

function parseFormat(raw: string): Line {
  const [prefix, level] = PREFIXES.map((pattern) => pattern.exec(raw)).find(Boolean) ?? [];
  if (prefix) return { text: raw.slice(prefix.length), level: levelOf(level) };
  return jsonLine(raw) ?? { text: raw, level: FATAL_PREFIX.test(raw) ? "fatal" : undefined };
}

/** The last fatal line, and the lines without a log level that follow it. */
function fatalLines(lines: Line[]): Line[] {
  const start = lines.findLastIndex(({ level }) => level === "fatal");
  if (start < 0) return [];
  const end = lines.findIndex(({ text, level }, index) => index > start && (level || /^(Usage\b|\s*$)/.test(text)));
  return lines.slice(start, end < 0 ? undefined : end).slice(0, MAX_LINES);
}

function complaint(lines: Line[]): Line[] {
  const recent = lines.filter(({ text }) => !NOISE.test(text)).slice(-RECENT_LINES);
  const telling = COMPLAINTS.map((pattern) => recent.findLast(({ text }) => pattern.test(text))).find(Boolean);
  const found = telling ?? recent.findLast(({ level }) => level === "error");
  return found ? [found] : [];
}

function choose(lines: Line[], ended: boolean): Line[] {
  if (!ended) return complaint(lines);
  const last = fatalLines(lines);
  const [first] = last;
  if (first) return VAGUE.test(first.text) ? [...complaint(lines.slice(0, lines.indexOf(first))), ...last] : last;
  const said = lines.filter(({ text }) => text.trim());
  const cause = complaint(said);
  return [...cause, ...said.slice(cause.length > 0 ? -1 : -MAX_LINES)];
}

/**
 * Picks the few log lines that explain why a program exited (if `ended`), or why it is not ready. `mask` recognises
 * only complete secrets, so it is applied before each step that splits or shortens the text.
 */
export function causeIn(log: string, ended: boolean, mask: (text: string) => string): string[] {
  const lines = messagesIn(mask(log))
    .map(parse)
    .filter(({ text, level }) => level ?? !STACK_FRAME.test(text));
  const texts = choose(lines, ended).map(({ text }) => mask(text).replace(/\s+/g, " ").trim());
  // A chain of errors has its cause at the end.
  const shortened = (text: string): string =>
    text.length > MAX_LINE_LENGTH
      ? `${text.slice(0, MAX_LINE_LENGTH / 2)} … ${text.slice(-MAX_LINE_LENGTH / 2)}`
      : text;
  return [...new Set(texts)].map(shortened);
}
