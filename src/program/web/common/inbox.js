// The list of events, and its filters.

import {address, eventAddress, here} from "./address.js";
import {div, element, icon, link, span} from "./dom.js";
import {
  badge, box, details, emptyState, filter, followFilters, pagedList, row, searchBox,
} from "./parts.js";
import {count, label, when} from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {EventSummary, Labels, Loader, Query} from "./types.js" */

const STATUSES = ["pending", "resolved", "ignored", "rejected", "all"];

/** @type {Record<string, string>} */
const ORIGINS = {ddl: "DDL by", check: "check by", monitor: "monitor", connection: "connection"};

/** @param {EventSummary} event */
export const toneOf = event => (event.status === "pending" ? event.severity : event.status);

/** @type {(event: EventSummary, tick: Child) => HTMLElement} */
const eventRow = (event, tick) => row(
  [tick, icon(event.blocked && event.status === "pending" ? "shield" : event.status, toneOf(event))],
  [
    link(eventAddress(event.id), [event.contract, span("light", `: ${event.summary}`)], "title"),
    event.blocked && badge("refused", "info"),
    event.status !== "pending" && badge(event.status),
  ],
  details(
    `#${event.id}`, `${ORIGINS[event.origin]} ${event.actor ?? "the service"}`,
    event.source !== event.target && event.source,
    event.seen > 1 && count(event.seen, event.blocked ? "attempt" : "time"),
    when(event.last_seen_at)),
  badge(event.severity, event.severity));

/** @type {(name: string, title: string) => HTMLElement} */
const dateFilter = (name, title) => element(
  "label", "inline", title, element("input", {type: "date", name, value: here().query[name] ?? ""}));

/** @param {Labels} labels */
function filterForm(labels) {
  const status = here().query.status ?? "pending";

  return element(
    "form", {className: "filters", autocomplete: "off"},
    element("fieldset", {className: "segments", ariaLabel: "Status"}, STATUSES.map(value => element(
      "label", "", element("input", {type: "radio", name: "status", value, checked: value === status}),
      label(value)))),
    searchBox("Search by column, role or file"),
    div("menus",
        filter("severity", "Severity", ["major", "minor", "trivial"]),
        filter("contract", "Contract", labels.contracts),
        filter("vendor", "Vendor", labels.vendors),
        filter("tag", "Tag", labels.tags),
        filter("origin", "Origin", [["ddl", "DDL"], "check", "monitor", "connection"]),
        filter("refused", "Refused or not", [["true", "Refused"], ["false", "Not refused"]]),
        filter("sort", "Sort", [["newest", "Newest first"]]),
        div("line dates", dateFilter("from", "From"), dateFilter("to", "to"))));
}

/**
 * The start of a day, or of one that follows it, where the reader is.
 * @type {(day: string, later: number) => string | undefined}
 */
function midnight(day, later) {
  const date = new Date(`${day}T00:00`);

  date.setDate(date.getDate() + later);
  return date.toJSON() ?? undefined;
}

/** @type {(values: Record<string, string>) => Query} */
const queryOf = ({status, from, to, ...rest}) =>
  ({...rest, status: status === "all" ? "" : status, since: midnight(from, 0), until: midnight(to, 1)});

/** @type {(values: Record<string, string>, labels: Labels) => HTMLElement} */
function nothingFound({status, sort, ...filters}, labels) {
  if (Object.values(filters).some(Boolean))
    return emptyState("No events match", "Try fewer filters, or another status.",
                      link(address("events", {status: "all"}), "Show all events"));
  if (labels.contracts.length === 0)
    return emptyState("Nothing is guarded yet", "Drift is found by comparing with a contract.",
                      link(address("contracts"), "Go to the contracts"));
  return status === "pending"
    ? emptyState("Nothing to review", "Drift and refused changes will show up here.")
    : emptyState("No events", "None has this status.");
}

/**
 * @param {Labels} labels
 * @param {(query: Query) => Loader<EventSummary>} eventsFor
 * @param {{bar: HTMLElement, clear: () => void, tick: (event: EventSummary) => Child}} [selection]
 */
export async function eventList(labels, eventsFor, selection) {
  const form = filterForm(labels);
  const results = div("events");

  await followFilters(form, results, values => {
    selection?.clear();
    return pagedList(eventsFor(queryOf(values)), event => eventRow(event, selection?.tick(event)),
                     nothingFound(values, labels));
  });
  return [form, box(null, selection?.bar, results)];
}
