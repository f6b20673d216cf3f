// Two shapes as the rows of a diff. Nothing here touches the page.

/** @import {Category, Change, Column, Constraint, Report, Shape, Signature} from "./types.js" */

/** @typedef {{name: string, detail: string}} Line */
/** @typedef {{left?: Line, right?: Line, kind: Category | "same", changes: Change[]}} Row */

/** @type {Category[]} */
export const CATEGORIES = ["removed", "changed", "renamed", "added"];

// The path of such a change can look like a column's, and is not.
const NOT_OF_A_COLUMN = /^(constraint|object|relation|function|signature|layout|row_security)_/;

/** @param {string[] | undefined} names */
const listed = names => (names?.length ? `(${names.join(", ")})` : "");

/** @param {Record<string, unknown>} properties */
const spelled = properties => Object.entries(properties)
  .filter(([, value]) => value !== null && value !== undefined)
  .map(([key, value]) => key.replaceAll("_", " ") + (value === true ? "" : ` ${
    typeof value === "string" ? value : JSON.stringify(value)}`));

/** @param {Column} column */
export function describeColumn(column) {
  const {name, fields, description, type, not_null, required, labels, deprecated, ...rest} = column;

  return [
    type, not_null && "not null", required === false && "optional", listed(labels),
    ...spelled({...rest, base_types: null}),
    deprecated && `deprecated until ${deprecated.until.slice(0, 10)}`,
  ].filter(Boolean).join(" ");
}

/**
 * A composite's attributes follow it, under the paths by which changes name them.
 * @type {(columns?: Column[], prefix?: string) => Column[]}
 */
export const flatColumns = (columns = [], prefix = "") => columns.flatMap(column => [
  {...column, name: prefix + column.name},
  ...flatColumns(column.fields, `${prefix}${column.name}.`),
]);

/** @type {(shape: Shape) => Line[]} */
const columnLines = shape =>
  flatColumns(shape.columns).map(column => ({name: column.name, detail: describeColumn(column)}));

/** @type {(constraint: Constraint) => Line} */
const constraintLine = ({kind, columns, expression, references, ...rest}) => ({
  name: `${kind.replace("_", " ")} ${expression ?? listed(columns)}`,
  detail: [references && `references ${references.relation} ${listed(references.columns)}`,
           ...spelled(rest)].filter(Boolean).join(" "),
});

/** @type {(signature: Signature) => Line} */
function signatureLine({kind, parameters = [], returns, set}) {
  const inputs = parameters.filter(({mode}) => mode !== "table").map(
    ({mode, name, type, ...rest}) => [mode, name, type, ...spelled(rest)].filter(Boolean).join(" "));

  return {
    name: `${kind} (${inputs.join(", ")})`,
    detail: returns ? `returns ${set ? "setof " : ""}${returns}` : "",
  };
}

/** @type {(shape: Shape) => Line[]} */
export const clauseLines = shape => [
  ...[shape, ...shape.signature?.overloads ?? []].flatMap(
    ({signature}) => (signature ? [signatureLine(signature)] : [])),
  ...(shape.constraints ?? []).map(constraintLine),
  ...(shape.objects ?? []).map(({kind, name, ...rest}) => ({
    name: `${kind.replace("_", " ")} ${name ?? spelled(rest).join(" ")}`,
    detail: name ? spelled(rest).join(" ") : "",
  })),
];

/** @type {(shape: Shape) => Line[]} */
const settingLines = ({rules = {}, reading = {}}) => Object.entries({rule: rules, reading}).flatMap(
  ([kind, settings]) => Object.entries(settings).map(
    ([name, value]) => ({name: `${kind} ${name}`, detail: JSON.stringify(value)})));

/**
 * In the order of the left side, with what only the right side has at the end.
 * @param {Line[]} left
 * @param {Line[]} right
 * @param {Map<string, string | null>} [renames]
 * @returns {Row[]}
 */
function pairLines(left, right, renames) {
  const unpaired = new Map(right.map(line => [line.name, line]));
  const pairs = left.map(line => {
    const name = renames?.get(line.name) ?? line.name;
    const partner = unpaired.get(name);

    unpaired.delete(name);
    return {left: line, right: partner};
  });

  return [...pairs, ...[...unpaired.values()].map(line => ({right: line}))]
    .map(pair => ({...pair, kind: "same", changes: []}));
}

/**
 * Every difference between two versions, whether or not it would be drift.
 * @type {(before: Shape, after: Shape) => Row[]}
 */
export function versionRows(before, after) {
  const rows = [columnLines, clauseLines, settingLines].flatMap(
    lines => pairLines(lines(before), lines(after)));

  for (const row of rows) {
    if (!row.left) row.kind = "added";
    else if (!row.right) row.kind = "removed";
    else if (row.left.detail !== row.right.detail) row.kind = "changed";
  }
  return rows;
}

/** @param {Report} report */
export const changesOf = report => CATEGORIES.flatMap(
  category => report[category].map(change => ({...change, category})));

/** @param {Change} change */
export const isOfColumn = change => Boolean(change.path) && !NOT_OF_A_COLUMN.test(change.code);

/**
 * For a change that is not a column's, or whose shapes are not at hand.
 * @type {(change: Change, category: Category) => {left?: Line, right?: Line}}
 */
function sidesOf(change, category) {
  const {code, path, expected, actual} = change;

  /** @param {string | null} text */
  const line = text => (isOfColumn(change) && category !== "renamed"
    ? {name: path, detail: text ?? ""} : text ? {name: text, detail: ""} : undefined);

  if (code === "unreadable" || code === "file_overdue") return {};
  return {
    left: code === "column_added" ? undefined : line(expected),
    right: category === "removed" ? undefined : line(actual),
  };
}

/**
 * The report says what changed. The shapes, if both are at hand, give the context.
 * @type {(report: Report, expected: Shape | null, seen: Shape | null) => Row[]}
 */
export function reportRows(report, expected, seen) {
  const renames = new Map(report.renamed.map(change => [change.path, change.actual]));
  const wasRead = !["unreadable", "file_overdue"].includes(report.changed[0]?.code);
  const rows = expected && seen && wasRead
    ? pairLines(columnLines(expected), columnLines(seen), renames) : [];
  const byPath = new Map(rows.map(row => [(row.left ?? row.right)?.name, row]));

  for (const change of changesOf(report)) {
    let row = isOfColumn(change) ? byPath.get(change.path) : undefined;

    if (!row) rows.push(row = {...sidesOf(change, change.category), kind: "same", changes: []});
    row.changes.push(change);
    if (!row.left) row.kind = "added";
    else if (!row.right) row.kind = "removed";
    else row.kind = change.category === "renamed" ? "renamed" : "changed";
  }
  return rows;
}
