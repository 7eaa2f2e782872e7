const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const DAYS = "sun mon tue wed thu fri sat".split(" ");
const FIELDS = [
  { least: 0, most: 59 },
  { least: 0, most: 23 },
  { least: 1, most: 31 },
  { least: 1, most: 12, names: MONTHS },
  { least: 0, most: 6, names: DAYS },
];

function fits(item: string, { least, most, names = [] }: (typeof FIELDS)[number]): boolean {
  const [, any, from = "", to = from] = /^(?:([*?])|(\w+)(?:-(\w+))?)(?:\/0*[1-9]\d*)?$/.exec(item) ?? [];
  const valueOf = (word: string): number =>
    /^\d+$/.test(word) ? Number(word) : least + names.indexOf(word.toLowerCase());
  return any !== undefined || (least <= valueOf(from) && valueOf(from) <= valueOf(to) && valueOf(to) <= most);
}

/** Whether a CronJob accepts this text as its schedule. */
export function isSchedule(text: string): boolean {
  if (/^@(yearly|annually|monthly|weekly|daily|midnight|hourly|every ([\d.]+[hms])+)$/.test(text)) return true;
  const words = text.trim().split(/\s+/);
  return (
    words.length === FIELDS.length &&
    FIELDS.every((field, index) => words[index]?.split(",").every((item) => fits(item, field)))
  );
}
