// The report's data, which queries/report.sql wrote into the page, and the filters over it.

import {find} from "../common/dom.js";
import {changesOf} from "../common/shape_rows.js";

/**
 * @import {Attempt, Connection, DriftEvent, Labels, ListedContract, Query, Review, Shape, Sighting,
 *          Version} from "../common/types.js"
 */

/**
 * @typedef {DriftEvent & {files: Sighting[], attempts: Attempt[], reviews: Review[],
 *                         is_document: boolean | null}} StoredEvent
 */

/**
 * @typedef {ListedContract
 *   & {violations: number, versions: (Version & {shape: Shape | null})[]}} StoredContract
 */

/**
 * @typedef {object} Snapshot
 * @property {string} database
 * @property {string} org
 * @property {string} org_literal the same, as SQL
 * @property {string} schema the extension's, as SQL
 * @property {boolean} can_approve
 * @property {string} now
 * @property {number} days
 * @property {string} first_day
 * @property {{events: number, pending: number, refused: number}} totals
 * @property {{day: string, severity: string, events: number}[]} timeline
 * @property {StoredEvent[]} events the pending ones first, in the inbox's order
 * @property {StoredContract[]} contracts
 * @property {Connection[]} connections
 */

/** @type {Snapshot} */
export const data = JSON.parse(find("#data").textContent ?? "");

export const contracts = new Map(data.contracts.map(contract => [contract.name, contract]));

/** @param {(string | null)[]} names */
const distinct = names => [...new Set(names)].filter(name => name !== null).sort();

/** @type {Labels} */
export const labels = {
  contracts: distinct([...contracts.keys(), ...data.events.map(event => event.contract)]),
  vendors: distinct(data.contracts.map(contract => contract.vendor)),
  tags: distinct(data.contracts.flatMap(contract => contract.tags)),
};

/** @type {(texts: (string | null | undefined)[], sought: Query[string]) => boolean} */
const mentions = (texts, sought) => !sought ||
  texts.some(text => text?.toLowerCase().includes(String(sought).trim().toLowerCase()));

/** @type {(contract: StoredContract | undefined, query: Query) => boolean} */
const isLabelled = (contract, {vendor, tag}) =>
  (!vendor || contract?.vendor === vendor) && (!tag || Boolean(contract?.tags.includes(String(tag))));

/** @type {(event: StoredEvent, query: Query) => boolean} */
function passes(event, query) {
  const contract = contracts.get(event.contract);
  const {status, severity, origin} = event;
  const facts = {status, severity, origin, contract: event.contract, refused: String(event.blocked)};

  return Object.entries(facts).every(([name, value]) => !query[name] || query[name] === value) &&
    isLabelled(contract, query) &&
    !(Date.parse(event.last_seen_at) < Date.parse(String(query.since))) &&
    !(Date.parse(event.created_at) >= Date.parse(String(query.until))) &&
    (!query.q || mentions([
      `#${event.id}`, event.contract, event.summary, event.source, event.actor, contract?.vendor,
      ...event.files.map(file => file.source), ...event.attempts.map(attempt => attempt.actor),
      ...changesOf(event.report).map(change => change.message),
    ], query.q));
}

/** @param {Query} query */
export function eventsFor(query) {
  const events = data.events.filter(event => passes(event, query));

  return query.status === "pending" && !query.sort ? events : events.sort((a, b) => b.id - a.id);
}

/** @param {Query} query */
export const contractsFor = query => data.contracts.filter(contract =>
  isLabelled(contract, query) && (!query.mode || contract.mode === query.mode) &&
  mentions([contract.name, contract.relation, contract.vendor, ...contract.tags], query.q));

/**
 * An event outlives its contract, and a later contract may have the same name.
 * @param {StoredEvent} event
 */
export const shapeExpectedBy = event => contracts.get(event.contract)?.versions.find(
  ({version, created_at}) => version === event.version &&
                             Date.parse(created_at) <= Date.parse(event.created_at))?.shape ?? null;
