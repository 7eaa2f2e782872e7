// Writes schemas/**/types.ts, which are not committed. Only the type check, lint and the library's declarations read them.
import { schemaNames } from "../schemas/source.js";
import { writeGenerated } from "./generate/files.js";
import { commonTypes, componentTypes } from "./generate/types.js";

await writeGenerated("schemas/types.ts", await commonTypes());
for (const name of schemaNames()) await writeGenerated(`schemas/${name}/types.ts`, await componentTypes(name));
