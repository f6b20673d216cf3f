// Whether the guard is at work, and who has changed how it is set up.

import {HEALTH_TONES} from "../common/connection.js";
import {div, element, icon, span} from "../common/dom.js";
import {badge, box, details, heading, pagedList, row} from "../common/parts.js";
import {when} from "../common/words.js";
import {pages} from "./api.js";

/** @param {{subject: string, status: string, detail: string}} part */
const statusRow = ({subject, status, detail}) => row(
  icon(status === "ok" ? "resolved" : "warning", HEALTH_TONES[status]), span("title", subject),
  details(detail), badge(status, HEALTH_TONES[status]));

/**
 * @param {{actor: string, kind: string, subject: string, old_value: string | null,
 *          new_value: string | null, changed_at: string}} change
 */
const auditRow = ({actor, kind, subject, old_value, new_value, changed_at}) => row(
  null, [element("strong", "", subject), badge(kind), `${old_value ?? "none"} → ${new_value ?? "none"}`],
  details(actor, when(changed_at)));

export async function statusScreen() {
  const [status, audit] = await Promise.all([
    pagedList(pages("status"), statusRow, null),
    pagedList(pages("audit", {limit: 10}), auditRow, null),
  ]);

  return [heading("Status"), div("stack", box(null, status), audit && box("Changes to the setup", audit))];
}
