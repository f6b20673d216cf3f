// Draws the report from its data. Users' text reaches the page only as text nodes and properties.

const PAGE_SIZE = 25;
const MOST_BARS = 90;
const SHORTEST_FOLD = 3;
const DAY = 24 * 60 * 60 * 1000;
const SEVERITIES = ["major", "minor", "trivial"];
const SIGNS = {added: "+", removed: "\u2212", changed: "~", renamed: "\u2192", same: ""};

const find = selector => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);
const contracts = new Map(data.contracts.map(contract => [contract.name, contract]));

// Characters that would hide in a name, or turn the text after it around.
const UNSEEN = /[\0-\x08\x0e-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff]/g;
const visible = text => text.replace(
  UNSEEN, character => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

// Children that are null, undefined or false are left out.
function element(tag, className, ...children) {
  const made = document.createElement(tag);

  if (className) made.className = className;
  for (const child of children.flat())
    if (child != null && child !== false)
      made.append(typeof child === "string" ? visible(child) : child);
  return made;
}

const span = (className, ...children) => element("span", className, ...children);
const badge = (className, text) => span(`badge ${className}`, text);
const digits = number => number.toLocaleString("en");
const count = (number, noun) => `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;
const clock = stamp => stamp.slice(0, 16).replace("T", " ");
const age = stamp => Date.parse(data.now) - Date.parse(stamp);

function button(text, onclick) {
  return Object.assign(element("button", "", text), {type: "button", onclick});
}

function facts(pairs) {
  return element("dl", "", pairs.filter(([, value]) => value).map(
    ([term, value]) => element("div", "", element("dt", "", term), element("dd", "", value))));
}

// A row whose body is made when it is first opened, since a report can hold thousands.
function expandable(className, cells, makeBody, isOpen = false) {
  const row = element("details", className, element("summary", "", cells));
  const fill = () => row.childElementCount === 1 && row.append(element("div", "body", makeBody()));

  row.ontoggle = fill;
  row.open = isOpen;
  if (isOpen) fill();
  return row;
}

function drawRows(section, items, makeRow, footnote) {
  const rows = section.querySelector(".rows");
  const drawUpTo = end => {
    const start = rows.childElementCount;

    items.slice(start, end).forEach((item, i) => rows.append(makeRow(item, start + i)));
    section.querySelector(".foot").replaceChildren(
      span("", footnote), end < items.length ? button("Show more", () => drawUpTo(end * 4)) : "");
  };

  rows.replaceChildren();
  drawUpTo(PAGE_SIZE);
}

// Draws now and after each change of the section's form, whose values it is given.
function followFilters(section, draw) {
  const form = section.querySelector("form");

  form.onsubmit = submission => submission.preventDefault();
  form.oninput = () => draw(Object.fromEntries(new FormData(form)));
  for (const list of form.querySelectorAll("select")) list.onchange = form.oninput;
  form.oninput();
}

function mentions(texts, sought) {
  return texts.some(text => text?.toLowerCase().includes(sought.trim().toLowerCase()));
}

// Diffs

function diffRow({left, right, kind, changes}) {
  const side = (className, line) => line
    ? element("td", className, span("name", line.name), " ", span("detail", line.detail))
    : element("td", "absent");
  const remarks = changes.map(change => Object.assign(
    element("div", "", change.code.replaceAll("_", " "),
            change.confidence < 1 && ` (${Math.round(change.confidence * 100)}% sure)`,
            span("muted", `, ${count(change.points, "point")} `),
            change.violates && badge("major", "violation")),
    {title: change.message}));

  return element("tr", kind, element("td", "sign", SIGNS[kind]), side("left", left),
                 side("right", right), element("td", "remarks", remarks));
}

function fold(rows) {
  const row = element("tr", "fold");
  const unfold = button(`${digits(rows.length)} unchanged`,
                        () => row.replaceWith(...rows.map(diffRow)));

  row.append(Object.assign(element("td", "", unfold), {colSpan: 4}));
  return row;
}

function diffTable(rows, leftTitle, rightTitle) {
  const titles = ["", leftTitle, rightTitle, ""].map(title => element("th", "", title));
  const body = element("tbody");
  let unchanged = [];

  for (const row of [...rows, null]) {
    if (row?.kind === "same") {
      unchanged.push(row);
      continue;
    }
    body.append(...(unchanged.length < SHORTEST_FOLD ? unchanged.map(diffRow) : [fold(unchanged)]));
    if (row) body.append(diffRow(row));
    unchanged = [];
  }
  return element("table", "diff", element("thead", "", element("tr", "", titles)), body);
}

// Overview

function drawTiles() {
  const violated = data.contracts.filter(contract => contract.violations > 0).length;
  const failing = data.connections.filter(connection => connection.health !== "healthy").length;
  const tile = (number, tone, context, label) => element(
    "div", "card tile",
    element("p", "", element("strong", number > 0 ? tone : "", digits(number)),
            span("muted", context)),
    label);

  find("#tiles").append(
    tile(data.totals.pending, "minor", "", "Events to review"),
    tile(violated, "major", `of ${digits(data.contracts.length)}`, "Contracts with violations"),
    tile(data.totals.refused, "", `in ${count(data.days, "day")}`, "Changes refused"),
    tile(failing, "major", `of ${digits(data.connections.length)}`, "Connections failing"));
}

function timelineBars(daysPerBar) {
  const first = Date.parse(data.first_day);
  const bars = Array.from({length: Math.ceil(data.days / daysPerBar)}, (_, i) => (
    {day: new Date(first + i * daysPerBar * DAY), total: 0, major: 0, minor: 0, trivial: 0}));

  for (const {day, severity, events} of data.timeline) {
    const bar = bars[Math.floor((Date.parse(day) - first) / DAY / daysPerBar)] ?? bars.at(-1);

    bar[severity] += events;
    bar.total += events;
  }
  return bars;
}

function drawTimeline() {
  const daysPerBar = Math.ceil(data.days / MOST_BARS);
  const bars = timelineBars(daysPerBar);
  const highest = Math.max(...bars.map(bar => bar.total));
  const dateOf = bar => bar.day.toISOString().slice(0, 10);
  const columns = bars.map(bar => {
    const severities = SEVERITIES.filter(severity => bar[severity] > 0);
    const column = element("div", "bar", severities.map(severity => {
      const part = element("div", severity);

      part.style.height = `${100 * bar[severity] / highest}%`;
      return part;
    }));

    column.title = `${dateOf(bar)}: ${
      severities.map(severity => `${digits(bar[severity])} ${severity}`).join(", ") || "none"}`;
    return column;
  });
  const unit = daysPerBar === 1 ? "a day" : `in ${daysPerBar} days`;
  const scale = highest > 0 ? `At most ${count(highest, "new event")} ${unit}` : "No new events";

  find("#timeline").append(
    element("p", "scale", scale), element("div", "bars", columns),
    element("p", "axis", span("", dateOf(bars[0])), span("", data.now.slice(0, 10))));
}

// Inbox

// An event outlives its contract, and a later contract may have the same name.
function shapeExpectedBy(event) {
  return contracts.get(event.contract)?.versions.find(
    ({version, created_at}) => version === event.version &&
                               Date.parse(created_at) <= Date.parse(event.created_at))?.shape;
}

function nextSteps({id, blocked, is_document, target}) {
  const step = (purpose, call) => [purpose, element("code", "", `SELECT ${call};`)];

  // A document cannot change the contract of a relation.
  const resolving = is_document && target
    ? step("When it is mended", `drift_resolve(${id})`)
    : step(blocked ? "To allow it next time" : "To accept it",
           `drift_resolve(${id}, ${is_document ? "learn" : "update_contract"} => true)`);

  return facts([resolving, step("To dismiss it", `drift_ignore(${id})`)]);
}

function eventBody(event) {
  const unlisted = event.file_count - event.files?.length;
  const reviews = (event.reviews ?? []).map(({status, by, at, note}) => [
    status === "pending" ? "Reopened" : status[0].toUpperCase() + status.slice(1),
    `${clock(at)} by ${by}${note ? `: ${note}` : ""}`]);

  return [
    diffTable(eventRows(event, shapeExpectedBy(event)), `Contract, version ${event.version}`,
              `${event.blocked ? "Attempted on" : "Found in"} ${event.source ?? "a document"}`),
    facts([
      ["Score", `${event.score}, ${event.result}`],
      ["Origin", event.origin],
      ["Role", event.actor],
      ["Application", event.application],
      ["Statement", event.statement],
      ["First seen", event.seen > 1 && clock(event.created_at)],
      ["Files", event.file_count > 1 &&
                event.files.join(", ") + (unlisted > 0 ? ` and ${digits(unlisted)} more` : "")],
      ...reviews,
    ]),
    event.status === "pending" && nextSteps(event),
  ];
}

function eventRow(event, position) {
  return expandable("event", [
    span("muted", `#${event.id}`),
    span("", badge(event.severity, event.severity)),
    span("title", event.contract),
    span("clipped", event.summary),
    span("end", event.blocked && badge("info", "refused"),
         event.status !== "pending" && badge("", event.status),
         event.seen > 1 && span("muted", `${digits(event.seen)}\u00d7`)),
    span("muted end", clock(event.last_seen_at)),
  ], () => eventBody(event), position === 0);
}

function passes(event, filters) {
  const messages = () => changesOf(event.report).map(change => change.message);

  return ["status", "severity", "contract", "origin"].every(
           key => !filters[key] || event[key] === filters[key]) &&
         (!filters.age || age(event.last_seen_at) <= filters.age * DAY) &&
         (!filters.text || mentions([`#${event.id}`, event.contract, event.summary, event.source,
                                     event.actor, ...(event.files ?? []), ...messages()],
                                    filters.text));
}

function drawInbox() {
  const leftOut = data.totals.events - data.events.length;

  for (const name of [...new Set(data.events.map(event => event.contract))].sort())
    find("#inbox [name=contract]").append(new Option(name, name));
  followFilters(find("#inbox"), filters => {
    const events = data.events.filter(event => passes(event, filters));
    const shown = data.events.length > 0
      ? `${digits(events.length)} of ${count(data.events.length, "event")}.`
      : `Nothing is pending, and nothing was recorded in ${count(data.days, "day")}.`;

    drawRows(find("#inbox"), events, eventRow,
             shown + (leftOut > 0 ? ` Another ${digits(leftOut)} did not fit: raise --limit.` : ""));
  });
}

// Contracts

function versionRow(version, earlier, isOpen) {
  const before = version.version === 1 ? {} : earlier?.shape;

  return expandable("version", [
    span("title", `v${version.version}`),
    span("", badge("", version.reason)),
    span("clipped", version.summary),
    span("muted end", `${version.created_by}, ${clock(version.created_at)}`),
  ], () => [
    version.note && element("p", "", version.note),
    before && version.shape
      ? diffTable(versionRows(before, version.shape),
                  earlier ? `Version ${earlier.version}` : "", `Version ${version.version}`)
      : element("p", "muted", "The shapes are too large or too old for this page. " +
                              "They are in the view driftguard.versions."),
  ], isOpen);
}

function contractBody({description, vendor, tags, versions}) {
  const older = versions.at(-1).version - 1;

  return [
    description && element("p", "", description),
    facts([["Vendor", vendor], ["Tags", tags.join(", ")]]),
    ...versions.map((version, i) => versionRow(version, versions[i + 1], i === 0)),
    older > 0 && element("p", "muted", `And ${count(older, "older version")}.`),
  ];
}

function contractRow(contract) {
  const tone = contract.violations > 0 ? "major" : "minor";

  return expandable("contract", [
    span("title", contract.name),
    span("clipped muted", contract.relation ?? "documents"),
    span("", contract.relation && badge(contract.mode === "enforce" ? "info" : "", contract.mode)),
    span("muted", `v${contract.version}, ${count(contract.columns, "column")}`),
    span("end", contract.pending > 0 && badge(tone, `${digits(contract.pending)} pending`)),
    span("muted end", clock(contract.updated_at)),
  ], () => contractBody(contract));
}

function drawContracts() {
  followFilters(find("#contracts"), ({text}) => {
    const found = data.contracts.filter(
      ({name, relation, vendor, tags}) => mentions([name, relation, vendor, ...tags], text));

    drawRows(find("#contracts"), found, contractRow, data.contracts.length > 0
      ? `${digits(found.length)} of ${count(data.contracts.length, "contract")}.`
      : "There are none yet. drift_capture() makes one from a table.");
  });
}

// Connections

function connectionRow(connection) {
  const {name, kind, contract, health, paused, failures, last_error, last_polled_at} = connection;
  const tone = {healthy: "good", warning: "minor", critical: "major"}[health];

  return element(
    "div", "connection",
    span("title", name),
    span("", last_polled_at ? badge(tone, health) : badge("", "not polled"),
         paused && badge("", "paused")),
    span("muted", `${kind}, every ${count(connection.minutes, "minute")}, for ${contract}`),
    span("muted end", last_polled_at && clock(last_polled_at)),
    last_error && element("p", "", `${count(failures, "failed poll")}: ${last_error}`));
}

document.title = `${data.database}: driftguard report`;
find("#database").append(data.database);
find("#about").append(data.org === "default" ? "" : `Organisation ${data.org}. `,
                      `As of ${clock(data.now)}, ${data.time_zone}`);
drawTiles();
drawTimeline();
drawInbox();
drawContracts();
drawRows(find("#connections"), data.connections, connectionRow,
         data.connections.length > 0 ? "" : "No bucket or file server is polled.");
