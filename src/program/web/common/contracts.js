// The list of contracts, and a contract's title and versions.

import {address, contractAddress, here, path} from "./address.js";
import {diff} from "./diff.js";
import {code, div, element, icon, link, paragraph, span} from "./dom.js";
import {
  badge, box, details, emptyState, filter, followFilters, heading, pagedList, row, searchBox, select,
} from "./parts.js";
import {versionRows} from "./shape_rows.js";
import {count, digits, when} from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Contract, Labels, ListedContract, Loader, Query, Shape, Version} from "./types.js" */

// The API stops counting there.
const MOST_COUNTED = 100;
const MOST_CHOICES = 1000;

/** @param {Contract} contract */
export const relationOf = contract => contract.relation ?? contract.remote_relation ?? "";

/** @param {Contract} contract */
const badges = ({relation, remote_relation, mode, retired, tags}) => [
  (relation ?? remote_relation) && badge(mode, mode === "enforce" ? "info" : ""),
  retired && badge("retired"), ...tags.map(tag => badge(tag, "tag")),
];

/** @param {ListedContract} contract */
const contractRow = contract => row(
  icon(relationOf(contract) ? "table" : "file"),
  [link(contractAddress(contract.name), contract.name, "title"), badges(contract)],
  details(relationOf(contract) || "files", contract.vendor, `version ${contract.version}`,
          count(contract.columns, "column"), ["changed ", when(contract.updated_at)]),
  contract.pending > 0 && link(
    address("events", {contract: contract.name}),
    `${digits(contract.pending)}${contract.pending === MOST_COUNTED ? "+" : ""} pending`,
    "badge minor"));

/**
 * @param {Labels} labels
 * @param {(query: Query) => Loader<ListedContract>} contractsFor
 * @param {Child} howToStart
 */
export async function contractList(labels, contractsFor, howToStart) {
  const results = div("contracts");
  const form = element(
    "form", {className: "filters", autocomplete: "off"},
    searchBox("Search by name, relation, vendor or tag"),
    filter("vendor", "Vendor", labels.vendors), filter("tag", "Tag", labels.tags),
    filter("mode", "Mode", ["enforce", "warn", "track", "off"]));

  await followFilters(form, results, values => pagedList(
    contractsFor(values), contractRow, labels.contracts.length > 0
      ? emptyState("No contracts match", "Try fewer filters.")
      : emptyState("No contracts yet", "A contract says which columns a table or a file must have.",
                   howToStart)));
  return [form, box(null, results)];
}

/** @type {(contract: Contract, ...actions: Child[]) => Child} */
export const contractTitle = (contract, ...actions) => [
  heading(contract.name, contract.description, ...actions),
  div("line subtitle", badges(contract), details(
    relationOf(contract) && code(relationOf(contract)), contract.vendor, `version ${contract.version}`,
    contract.expect_every && `expected every ${contract.expect_every}`,
    contract.last_file_at && ["last file ", when(contract.last_file_at)])),
];

/**
 * @param {Contract} contract
 * @param {Loader<Version>} versions
 * @param {(version: number) => Promise<Shape | null>} shapeOf null if it is not at hand
 * @param {(version: Version) => Child} [action]
 */
export async function versionHistory(contract, versions, shapeOf, action) {
  const numbers = Array.from({length: Math.min(contract.version, MOST_CHOICES)},
                             (_, i) => String(contract.version - i));
  const to = here().query.to ?? String(contract.version);
  const from = here().query.from ?? String(Number(to) - 1);
  const form = element(
    "form", "filters",
    element("label", "inline", "Compare version", select("from", [...numbers, ["0", "none"]], from)),
    element("label", "inline", "with", select("to", numbers, to)));
  const results = div("");

  /** @param {Version} item */
  const versionRow = item => row(
    null,
    [link(address(path`contracts/${contract.name}/versions`, {to: item.version}),
          `Version ${item.version}`, "title"), badge(item.reason), span("muted", item.summary)],
    [details(item.created_by, when(item.created_at)), item.note && paragraph("note", item.note)],
    action?.(item));

  await followFilters(form, results, async values => {
    const [before, after] = await Promise.all(
      [values.from, values.to].map(number => (number === "0" ? {} : shapeOf(Number(number)))));

    return before && after
      ? diff(versionRows(before, after), values.from === "0" ? "Nothing" : `Version ${values.from}`,
             `Version ${values.to}`)
      : paragraph("notice", "The shapes are too large or too old for this page. " +
                            "They are in the view driftguard.versions.");
  });
  return [form, div("stack", results, box("History", await pagedList(versions, versionRow, null)))];
}
