// What the tests of the backup agent import. Everything runs as a process on loopback. Call `stopAll` after a test.
export { eventually, passes } from "../../bed/eventually.ts";
export { fail, newKey, RULES, secretsFolder, startAgent, succeed } from "./agent.ts";
export { base64, startEtcd, writeCertificates } from "./etcd.ts";
export { freePort, newFolder, startProcess, stopAll, tools } from "./processes.ts";
export { folderStore, namesIn, startS3 } from "./stores.ts";
export { agentOn, catalogOf, expectWhole, QUICK, revisionsOf, startShipper, writeSteadily } from "./history.ts";
