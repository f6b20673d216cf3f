// An event, with what needs the live database: who would be hurt, the repair and the review.

import {path} from "../common/address.js";
import {code, element, paragraph, span} from "../common/dom.js";
import {eventView, isOfRelation} from "../common/event.js";
import {box, copyable, pagedList, pagesOf, row} from "../common/parts.js";
import {changesOf, isOfColumn} from "../common/shape_rows.js";
import {when} from "../common/words.js";
import {ApiError, get, isAtLeast, pages, send} from "./api.js";
import {reviewBox} from "./reviews.js";

/** @import {DriftEvent} from "../common/types.js" */

/**
 * @typedef {{kind: string, name: string | null, detail: string, last_used_at: string | null}} Dependant
 */

const MOST_COLUMNS_LOOKED_UP = 5;

/**
 * The contract, the relation or the column may be gone, or not be the reader's to see.
 * @param {unknown} error
 */
function nothingIfRefused(error) {
  if (error instanceof ApiError && error.status > 401 && error.status < 500) return null;
  throw error;
}

/** @param {DriftEvent} event */
async function impactBox(event) {
  const broken = changesOf(event.report).filter(change => change.violates);
  const columns = [...new Set(broken.map(change => (isOfColumn(change) ? change.path : null)))];
  const found = await Promise.all(columns.slice(0, MOST_COLUMNS_LOOKED_UP).map(async column => {
    const page = await get("impact", {relation: event.target, path: column}).catch(nothingIfRefused);

    return /** @type {Dependant[]} */ (page?.items ?? []).map(item => ({...item, column}));
  }));
  const others = found.flat().filter(({kind, name}) => kind !== "contract" || name !== event.contract);
  const list = await pagedList(pagesOf(others), ({kind, name, detail, last_used_at, column}) => row(
    null,
    [column && code(column),
     kind !== "use" && element("strong", "", name ? `${kind} ${name}` : kind), span("", detail)],
    null,
    last_used_at && span("muted", when(last_used_at))), null);

  return list && box("Who uses what broke", list);
}

/** @param {DriftEvent} event */
async function repairBox(event) {
  if (event.blocked || event.status === "resolved") return null;
  const repair = await get(path`contracts/${event.contract}/repair`).catch(nothingIfRefused);

  return repair?.sql && box(
    "Repair", copyable(repair.sql),
    paragraph("foot muted", "This would bring the relation back to its contract. Nothing has been run."));
}

/** @param {string} id */
export async function eventScreen(id) {
  const target = path`events/${id}`;

  /** @type {DriftEvent} */
  const event = await get(target);
  const [options, ...advice] = await Promise.all([
    isAtLeast("editor") ? send("POST", `${target}/options`) : {items: []},
    ...(isOfRelation(event) && event.origin !== "connection" ? [impactBox(event), repairBox(event)] : []),
  ]);

  return eventView(event, {
    attempts: pages(`${target}/attempts`),
    files: pages(`${target}/files`),
    reviews: pages(`${target}/reviews`),
  }, {advice, review: reviewBox(event, options.items)});
}
