// The static report: the console's views over a snapshot, with SQL in place of its buttons.

import {address, path} from "../common/address.js";
import {connectionRow} from "../common/connection.js";
import {contractList, contractTitle, versionHistory} from "../common/contracts.js";
import {div, element, fill, find, icon, link, paragraph, span} from "../common/dom.js";
import {eventView} from "../common/event.js";
import {eventList} from "../common/inbox.js";
import {box, copyable, emptyState, heading, pagedList, pagesOf, tabBar} from "../common/parts.js";
import {drawScreen, drawTabs} from "../common/router.js";
import {count, digits, showExactTimes, when} from "../common/words.js";
import {overview} from "./overview.js";
import {contracts, contractsFor, data, eventsFor, labels, shapeExpectedBy} from "./snapshot.js";

/** @import {StoredEvent} from "./snapshot.js" */

async function inboxScreen() {
  const leftOut = data.totals.events - data.events.length;

  return [
    element("h1", "unseen", `Drift in ${data.database}`), overview(),
    await eventList(labels, query => pagesOf(eventsFor(query))),
    leftOut > 0 && paragraph("muted left-out", `Another ${digits(leftOut)} did not fit: raise --limit.`),
  ];
}

/**
 * The reader's session may be in another organisation, and is left there.
 * @type {(purpose: string, call: string) => HTMLElement}
 */
const step = (purpose, call) => div("step", paragraph("", purpose), copyable(
  `BEGIN; SET LOCAL driftguard.org = ${data.org_literal};\nSELECT ${data.schema}.${call}; COMMIT;`));

/** @param {StoredEvent} event */
function resolvingStep({id, blocked, is_document, target, origin, source}) {
  if (blocked && data.can_approve) return step("To let it through, once", `drift_approve(${id})`);

  // Only a file that was read can change a contract, and not the contract of a relation.
  if (is_document ? target : origin !== "ddl" && (!target || source !== target))
    return step("When it is mended", `drift_resolve(${id})`);
  return step("To accept it", `drift_resolve(${id}, ${is_document ? "learn" : "update_contract"} => true)`);
}

/** @param {string} id */
function eventScreen(id) {
  const event = data.events.find(item => String(item.id) === id);

  if (!event) throw new Error(`this report does not hold event ${id}`);
  return eventView({...event, expected: shapeExpectedBy(event)}, {
    attempts: pagesOf(event.attempts), files: pagesOf(event.files), reviews: pagesOf(event.reviews),
  }, {
    review: event.status === "pending" &&
      box("Review", resolvingStep(event), step("To dismiss it", `drift_ignore(${event.id})`)),
  });
}

const contractsScreen = async () => [
  heading("Contracts"),
  await contractList(labels, query => pagesOf(contractsFor(query)), "drift_capture() makes one from a table."),
];

/** @param {string} name */
async function contractScreen(name) {
  const contract = contracts.get(name);

  if (!contract) throw new Error(`contract "${name}" no longer exists`);
  const older = contract.version - contract.versions.length;

  return [
    contractTitle(contract),
    tabBar("Versions", [["Versions", address(path`contracts/${name}`)],
                        ["Events", address("events", {contract: name, status: "all"})]]),
    await versionHistory(contract, pagesOf(contract.versions), async number =>
      contract.versions.find(({version}) => version === number)?.shape ?? null),
    older > 0 && paragraph("muted left-out", `And ${count(older, "older version")}.`),
  ];
}

const connectionsScreen = async () => [
  heading("Connections"),
  box(null, await pagedList(pagesOf(data.connections), item => connectionRow(item, span("title", item.name)),
                            emptyState("No connections", "No bucket or file server is polled."))),
];

const draw = () => drawScreen([
  ["", "Inbox", inboxScreen],
  ["events", "Inbox", inboxScreen],
  ["events/*", "Inbox", eventScreen],
  ["contracts", "Contracts", contractsScreen],
  ["contracts/*", "Contracts", contractScreen],
  ["contracts/*/versions", "Contracts", contractScreen],
  ["connections", "Connections", connectionsScreen],
]);

showExactTimes();
fill(find(".top"),
     div("", link(address("events"), [icon("shield"), "driftguard"], "brand"),
         span("muted", data.database, data.org !== "default" && `, organisation ${data.org}`)),
     span("muted", "As of", when(data.now)));
drawTabs([["Inbox", "events"], ["Contracts", "contracts"], ["Connections", "connections"]]);
addEventListener("hashchange", draw);
draw();
