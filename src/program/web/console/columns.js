// A contract's columns: their severity, their deprecation, and who uses them.

import {path} from "../common/address.js";
import {button, div, element, paragraph, span} from "../common/dom.js";
import {
  badge, box, details, emptyState, followFilters, pagedList, pagesOf, row, searchBox, select,
} from "../common/parts.js";
import {clauseLines, describeColumn, flatColumns} from "../common/shape_rows.js";
import {when} from "../common/words.js";
import {everything, isAtLeast, send, session} from "./api.js";
import {contractFrame} from "./contracts.js";
import {ask, field, finish, input, submitButton} from "./forms.js";

/** @import {Column, WholeContract} from "../common/types.js" */

/**
 * @typedef {{path: string | null, access: string, role: string, application: string | null,
 *            last_used_at: string}} Use
 */

const USES_SHOWN = 3;

/** @type {Record<string, string>} */
const VERBS = {read: "Read", insert: "Inserted", update: "Updated"};

/** @type {(contract: string, column: Column) => void} */
function askToEdit(contract, {name, severity = "", deprecated}) {
  const target = path`contracts/${contract}/columns/${name}`;
  const until = deprecated?.until.slice(0, 10) ?? "";
  const replaced_by = deprecated?.replaced_by ?? "";

  ask(`Column ${name}`, [
    field("Severity of a change", select("severity", [
      ["", "By the kind of change"], ["breaking", "Breaking: any change violates"],
      ["warning", "Warning: no change violates"], ["ignore", "Ignore: changes are left out"],
    ], severity)),
    field("Deprecated until", input("until", {type: "date", value: until}),
          "From this day, in UTC, the column may go. Before it, a refusal says when and what to use."),
    field("Replaced by", input("replaced_by", {value: replaced_by})),
  ], submitButton("Save as a new version"), async values => {
    if (values.until !== until || values.replaced_by !== replaced_by)
      await send("PUT", `${target}/deprecation`,
                 {until: values.until || null, replaced_by: values.replaced_by || null});
    if (values.severity !== severity)
      await send("PATCH", target, {settings: {severity: values.severity || null}});
    await finish(`Saved column ${name}.`);
  });
}

/** @param {Use[]} uses */
function useLines(uses) {
  const lines = uses.map(({access, role, application, last_used_at}) => details(
    [`${VERBS[access]} by ${role}`, application && ` (${application})`], when(last_used_at)));

  return [lines.slice(0, USES_SHOWN), lines.length > USES_SHOWN && element(
    "details", "details", element("summary", "", `${lines.length - USES_SHOWN} more`),
    lines.slice(USES_SHOWN))];
}

/** @type {(contract: string, column: Column, uses: Use[]) => HTMLElement} */
function columnRow(contract, column, uses) {
  const {severity, deprecated, ...plain} = column;

  return row(
    null,
    [span("name", column.name), span("detail", describeColumn(plain)),
     severity && badge(severity, severity === "breaking" ? "major" : ""),
     deprecated && badge([`deprecated until ${deprecated.until.slice(0, 10)}`,
                          deprecated.replaced_by && `, use ${deprecated.replaced_by}`], "minor")],
    [column.description && details(column.description), useLines(uses)],
    isAtLeast("editor") && Object.assign(button("Edit", () => askToEdit(contract, column), "small"),
                                         {ariaLabel: `Edit ${column.name}`}));
}

function observationNote() {
  const since = session.me?.observed_since;

  return paragraph("muted", since
    ? ["Observing uses began ", when(since), "."]
    : "Uses are observed only where driftguard is in shared_preload_libraries.");
}

/** @param {WholeContract} contract */
async function drawColumns({name, relation, shape}) {
  /** @type {Use[]} */
  const uses = relation ? await everything(path`contracts/${name}/uses`) : [];
  const usesOf = Map.groupBy(uses, use => use.path);
  const columns = flatColumns(shape.columns);
  const form = element("form", "filters", searchBox("Find a column"));
  const results = div("column");
  const clauses = await pagedList(
    pagesOf(clauseLines(shape)),
    line => row(null, [span("name", line.name), span("detail", line.detail)], null), null);

  await followFilters(form, results, ({q}) => pagedList(
    pagesOf(columns.filter(column => column.name.toLowerCase().includes(q.toLowerCase()))),
    column => columnRow(name, column, usesOf.get(column.name) ?? []),
    emptyState("No columns", q ? "None has that in its name." : "This contract names none.")));
  return [form, div("stack", box(null, results), relation && observationNote(),
                    clauses && box(shape.signature ? "Signature" : "Constraints and objects",
                                   div("column", clauses)))];
}

/** @param {string} name */
export const columnsScreen = name => contractFrame(name, "Columns", drawColumns);
