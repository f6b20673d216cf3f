// Making contracts: from samples, from a contract file, or from relations.

import {address, contractAddress} from "../common/address.js";
import {div, element, paragraph} from "../common/dom.js";
import {
  badge, box, emptyState, followFilters, heading, pagedList, searchBox, tabBar,
} from "../common/parts.js";
import {count} from "../common/words.js";
import {isAtLeast, pages, send} from "./api.js";
import {filesOf, shapeOf} from "./files.js";
import {choice, field, finish, form, input, submitButton} from "./forms.js";
import {changedReading, foldedReadingFields} from "./reading.js";
import {modeChoices} from "./settings.js";

/** @typedef {{relation: string, kind: string, can_enforce: boolean, has_contract: boolean}} Relation */

/** @param {string[]} names */
const finishWith = names => (names.length === 1
  ? finish(`Saved contract ${names[0]}.`, contractAddress(names[0]))
  : finish(`Saved ${count(names.length, "contract")}.`, address("contracts")));

const fromSamples = () => form([
  field("Name", input("name", {required: true})),
  field("Sample files", input("samples", {type: "file", multiple: true, required: true}),
        "CSV, JSON, XML, X12 or key-value. With several, a column that some lack is optional. " +
        "Only names and types are kept."),
  foldedReadingFields(),
], submitButton("Create contract"), async (values, sent) => {
  const shapes = [];

  for (const file of filesOf(sent, "samples")) shapes.push(await shapeOf(file, changedReading(values)));
  await send("POST", "contracts", {name: values.name, shapes});
  await finishWith([values.name]);
});

const fromFile = () => form([
  field("Contract file", input("file", {type: "file", required: true}),
        "A driftguard export, or a file of dbt, KelpMesh, ODCS, JSON Schema or OpenAPI. " +
        "A contract that exists gets a new version."),
  field("Schema", input("schema"), "Where the file's relations are, if it does not say."),
], submitButton("Import"), async ({schema}, sent) => {
  const document = await filesOf(sent, "file")[0].text();

  /** @type {{items: {name: string}[]}} */
  const {items} = await send("POST", "imports", {document, schema: schema || null});

  await finishWith(items.map(item => item.name));
});

async function fromRelations() {
  /** @type {Map<string, Relation>} */
  const picked = new Map();
  const search = element("form", "filters", searchBox("Find a table or view"));
  const results = div("picker");

  /** @param {Relation} item */
  const relationRow = item => element("li", "row", choice({
    type: "checkbox", value: item.relation, checked: picked.has(item.relation),
    disabled: item.has_contract,
    onchange: () => picked.delete(item.relation) || picked.set(item.relation, item),
  }, [item.relation, " ", badge(item.has_contract ? "has a contract" : item.kind), " ",
      !item.can_enforce && badge("not yours to enforce")]));

  await followFilters(search, results, query => pagedList(
    pages("relations", query), relationRow,
    emptyState("No relations", "Only those that your role may SELECT from are listed.")));
  return div("", search, form(
    [box(null, results), modeChoices("warn", true)], submitButton("Create contracts"),
    async ({mode}) => {
      const foreign = [...picked.values()].find(item => !item.can_enforce);
      const names = [];

      if (picked.size === 0) throw new Error("tick at least one relation");
      if (mode === "enforce" && foreign)
        throw new Error(`enforcing takes owning ${foreign.relation}. Choose warn to hear of its changes`);
      for (const relation of picked.keys()) {
        names.push((await send("POST", "captures", {relation, mode})).name);
        picked.delete(relation);
      }
      await finishWith(names);
    }));
}

/** @type {Record<string, [string, () => HTMLElement | Promise<HTMLElement>]>} */
const WAYS = {
  samples: ["From samples", fromSamples],
  file: ["From a contract file", fromFile],
  relations: ["From relations", fromRelations],
};

/** @param {string} way */
export async function newContractScreen(way) {
  const [title, draw] = Object.hasOwn(WAYS, way) ? WAYS[way] : WAYS.samples;

  return [
    heading("New contract"),
    tabBar(title, Object.entries(WAYS).map(([name, [text]]) => [text, address(`new-contract/${name}`)])),
    div("narrow", isAtLeast("editor")
      ? await draw() : paragraph("notice", "It takes an editor to make a contract.")),
  ];
}
