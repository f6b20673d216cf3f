// A connection and its health, as a row.

import {contractAddress} from "./address.js";
import {icon, link, paragraph} from "./dom.js";
import {badge, details, row} from "./parts.js";
import {count, when} from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Connection} from "./types.js" */

/** @type {Record<string, string>} */
export const HEALTH_TONES = {healthy: "good", ok: "good", warning: "minor", critical: "major"};

/** @type {(connection: Connection, title: Child, ...actions: Child[]) => HTMLElement} */
export function connectionRow(connection, title, ...actions) {
  const {kind, contract, health, paused, failures, last_error, last_polled_at} = connection;
  const tone = last_polled_at ? HEALTH_TONES[health] : "";
  const trouble = failures > 0 ? count(failures, "failed poll") : "The last file cannot be read";

  return row(
    icon(!tone ? "pending" : tone === "good" ? "resolved" : "warning", tone),
    [title, badge(tone ? health : "not polled", tone), paused && badge("paused")],
    [details(kind, contract && ["for ", link(contractAddress(contract), contract)],
             contract && connection.file_pattern,
             `every ${count(connection.poll_interval_minutes, "minute")}`,
             last_polled_at && ["polled ", when(last_polled_at)]),
     last_error && paragraph("trouble", `${trouble}: ${last_error}`)],
    ...actions);
}
