// Random edits of a list of objects, as people make them: right ones and wrong ones.
import { FAR } from "./contents.ts";

/** Without this annotation, no run may delete a Project again. */
const UNTOUCHED = "confirmation.gardener.cloud/deletion";

/** Every `{ parent, key, path }` below a value. */
function placesIn(parent, above = []) {
  if (typeof parent !== "object" || parent === null) return [];
  return Object.entries(parent).flatMap(([key, value]) => {
    const path = [...above, key];
    return value?.[UNTOUCHED] ? [] : [{ parent, key, path }, ...placesIn(value, path)];
  });
}

const contentOf = (object) =>
  placesIn(object).filter(({ path }) => !["apiVersion", "kind", "metadata"].includes(path[0]));
const isItem = ({ parent }) => Array.isArray(parent);
const isScalar = ({ parent, key }) => typeof parent[key] !== "object";
const versionsOf = (object) => object.spec?.kubernetes?.versions;

/** An edit of one place in one object. */
function atOnePlace(fits, change) {
  return (objects, pick) => {
    const object = pick(objects.filter((one) => contentOf(one).some(fits)));
    const place = pick(contentOf(object).filter(fits));
    change(place, pick, objects);
    return `${object.kind}/${object.metadata.name} at ${place.path.join(".")}`;
  };
}

function ofOneObject(change) {
  return (objects, pick) => {
    const object = pick(objects);
    const name = `${object.kind}/${object.metadata.name}`;
    change(object, objects, pick);
    return name;
  };
}

/** Each changes the list in place, and says where. */
const EDITS = {
  "misspell a field": atOnePlace(
    (place) => !isItem(place),
    ({ parent, key }) => {
      parent[`${key.slice(0, -1)}x`] = parent[key];
      delete parent[key];
    },
  ),
  "remove a field": atOnePlace(
    (place) => !isItem(place),
    ({ parent, key }) => delete parent[key],
  ),
  "change a value": atOnePlace(isScalar, ({ parent, key }, pick) => {
    const value = parent[key];
    parent[key] = typeof value === "string" ? pick([`${value}1`, `${value}x`, value.toUpperCase(), ""]) : !value;
  }),
  "use a value of another type": atOnePlace(isScalar, ({ parent, key }, pick) => {
    parent[key] = pick([1.3, true, [parent[key]]]);
  }),
  "copy a value from elsewhere": atOnePlace(isScalar, ({ parent, key }, pick, objects) => {
    const source = pick(objects.flatMap(contentOf).filter((other) => other.key === key));
    parent[key] = structuredClone(source.parent[key]);
  }),
  "remove an item": atOnePlace(isItem, ({ parent, key }) => parent.splice(Number(key), 1)),
  "repeat an item": atOnePlace(isItem, ({ parent, key }) => parent.push(structuredClone(parent[key]))),
  "reverse a list": atOnePlace(isItem, ({ parent }) => parent.reverse()),
  "drop an object": ofOneObject((object, objects) => objects.splice(objects.indexOf(object), 1)),
  "rename an object": ofOneObject(({ metadata }) => (metadata.name = `${metadata.name}2`)),
  "copy an object": ofOneObject((object, objects) => {
    objects.push(structuredClone({ ...object, metadata: { ...object.metadata, name: `${object.metadata.name}3` } }));
  }),
  "add a label": ofOneObject(({ metadata }, _, pick) => {
    metadata.labels = { ...metadata.labels, team: pick(["blue", "red", "not a label"]) };
  }),
  "change the namespace": ofOneObject(({ metadata }, _, pick) => {
    metadata.namespace = pick(["garden", "garden-dev", "garden-nowhere"]);
  }),
  "change the API version": ofOneObject((object, _, pick) => {
    object.apiVersion = object.apiVersion.replace(/v\w+$/, pick(["v1", "v1beta1"]));
  }),
  "remove a version everywhere": (objects, pick) => {
    const lists = objects.map(versionsOf).filter(Array.isArray);
    const version = pick(lists.flat())?.version;
    for (const list of lists) list.splice(0, Infinity, ...list.filter((entry) => entry?.version !== version));
    return version;
  },
  "add a version everywhere": (objects) => {
    for (const list of objects.map(versionsOf).filter(Array.isArray)) {
      list.push({ version: "1.30.7", expirationDate: FAR });
    }
    return "1.30.7";
  },
};

/** A copy of the objects with one or two edits, and a description of those. */
export function randomlyEdited(original, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const objects = structuredClone(original);
  const names = Array.from({ length: pick([1, 1, 2]) }, () => pick(Object.keys(EDITS)));
  const description = names.map((name) => `${name}: ${EDITS[name](objects, pick)}`).join("; ");
  return { objects, description };
}
