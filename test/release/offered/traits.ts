// An interface is described as subjects, each with a list of traits. A later release may add to both, and drop neither.

/** Gathers `[subject, ...traits]` rows into `{ subject: traits }`. */
export function gathered(rows) {
  const subjects = {};
  for (const [subject, ...traits] of rows) subjects[subject] = [...new Set([...(subjects[subject] ?? []), ...traits])];
  return subjects;
}

/** A sentence for each subject or trait of `released` that `current` lacks. */
export function lostFrom(released, current) {
  if (Object.keys(released).length === 0) throw new Error("The frozen description is empty");
  return Object.entries(released).flatMap(([subject, traits]) => {
    if (!current[subject]) return [`${subject} is gone`];
    return traits.filter((trait) => !current[subject].includes(trait)).map((trait) => `${subject} has lost: ${trait}`);
  });
}
