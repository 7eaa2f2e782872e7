export const among = (list, pick) => list[pick % list.length];
export const step = (weight, take) => ({ weight, take });
