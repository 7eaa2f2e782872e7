// The tables that the benchmarks print.
export const inSeconds = (seconds) => `${seconds.toFixed(2)} s`;

export function printRows(rows, { header = true } = {}) {
  if (header) console.log("| Work | Measured | Result | At most | Met |\n|---|---|---|---|---|");
  for (const { work, measured, result, target, met } of rows) {
    console.log(`| ${work} | ${measured} | ${result} | ${target} | ${met ? "yes" : "no"} |`);
  }
}

/** One line of the report. `value` meets its target if it is at most `most`. */
export function row(work, measured, value, most, unit = "") {
  return {
    work,
    measured,
    result: `${value.toFixed(unit === " MB" ? 0 : 2)}${unit}`,
    target: `${most}${unit}`,
    met: value <= most,
  };
}
