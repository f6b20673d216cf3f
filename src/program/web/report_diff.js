// Two shapes as the rows of a side-by-side diff. Nothing here touches the page.
//
// A line is {name, detail}. A row is {left, right, kind, changes}: either line may be missing, and
// the kind is added, removed, changed, renamed or same.

function describeColumn(column) {
  return [
    column.type,
    column.not_null && "not null",
    column.default != null && `default ${column.default}`,
    column.required === false && "optional",
    column.labels && `(${column.labels.join(", ")})`,
    column.severity && `severity ${column.severity}`,
    column.tests && `tests ${column.tests.join(", ")}`,
  ].filter(Boolean).join(" ");
}

// A composite's attributes follow it, under the paths by which changes name them.
function columnLines(columns = [], prefix = "") {
  return columns.flatMap(column => [
    {name: prefix + column.name, detail: describeColumn(column)},
    ...columnLines(column.fields, `${prefix}${column.name}.`),
  ]);
}

function constraintLines(constraints = []) {
  const list = columns => (columns?.length ? ` (${columns.join(", ")})` : "");

  return constraints.map(({kind, columns, expression, references}) => ({
    name: kind.replace("_", " ") + (expression ? ` ${expression}` : list(columns)),
    detail: references ? `references ${references.relation}${list(references.columns)}` : "",
  }));
}

function ruleLines(rules = {}) {
  return Object.entries(rules).map(([rule, value]) => ({name: `rule ${rule}`, detail: `${value}`}));
}

// In the order of the left side, with what only the right side has at the end.
function pairLines(left, right, nameOnRight = name => name) {
  const unpaired = new Map(right.map(line => [line.name, line]));
  const rows = left.map(line => {
    const name = nameOnRight(line.name);
    const partner = unpaired.get(name);

    unpaired.delete(name);
    return {left: line, right: partner};
  });

  return [...rows, ...[...unpaired.values()].map(line => ({right: line}))]
    .map(row => ({...row, kind: "same", changes: []}));
}

// Every difference between two versions, whether or not it would be drift.
function versionRows(before, after) {
  const rows = [
    ...pairLines(columnLines(before.columns), columnLines(after.columns)),
    ...pairLines(constraintLines(before.constraints), constraintLines(after.constraints)),
    ...pairLines(ruleLines(before.rules), ruleLines(after.rules)),
  ];

  for (const row of rows) {
    if (!row.left) row.kind = "added";
    else if (!row.right) row.kind = "removed";
    else if (row.left.detail !== row.right.detail) row.kind = "changed";
  }
  return rows;
}

function changesOf(report) {
  return ["removed", "changed", "renamed", "added"].flatMap(
    category => report[category].map(change => ({...change, category})));
}

// For a change that is not a column's, or whose shapes the page does not hold.
function rowOfChange({code, category, path, expected, actual}) {
  const line = (name, detail) => ({name, detail: detail ?? ""});

  if (code === "relation_missing" || code === "constraint_dropped") return {left: line(expected)};
  if (category === "renamed") return {left: line(expected), right: line(actual)};
  return {
    left: category === "added" && code !== "label_added" ? undefined : line(path, expected),
    right: category === "removed" ? undefined : line(path, actual),
  };
}

// The event's report says what changed. The shapes, if both are at hand, give the context.
function eventRows(event, expected) {
  const renames = new Map(event.report.renamed.map(change => [change.path, change.actual]));
  const rows = expected && event.shape
    ? pairLines(columnLines(expected.columns), columnLines(event.shape.columns),
                name => renames.get(name) ?? name)
    : [];
  const byPath = new Map(rows.map(row => [(row.left ?? row.right).name, row]));

  for (const change of changesOf(event.report)) {
    let row = change.code === "constraint_dropped" ? undefined : byPath.get(change.path);

    if (!row) rows.push(row = {...rowOfChange(change), changes: []});
    row.changes.push(change);
    if (!row.left) row.kind = "added";
    else if (!row.right) row.kind = "removed";
    else row.kind = change.category === "renamed" ? "renamed" : "changed";
  }
  return rows;
}

