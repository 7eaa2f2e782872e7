// Pulls and renders other people's Helm charts.
export { archiveDigest, ChartError, checkArchive } from "./archive.ts";
export { pullChart } from "./pull.ts";
export { renderChart, type Release } from "./render.ts";
