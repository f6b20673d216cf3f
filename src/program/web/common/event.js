// One event: its diff, its facts and its history.

import {address, contractAddress, path} from "./address.js";
import {changeCounts, reportDiff} from "./diff.js";
import {code, div, element, icon, link, paragraph, span} from "./dom.js";
import {toneOf} from "./inbox.js";
import {badge, box, copyable, facts, pagedList, row} from "./parts.js";
import {count, label, when} from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Attempt, DriftEvent, Loader, Review, Sighting} from "./types.js" */

/** @typedef {{attempts: Loader<Attempt>, files: Loader<Sighting>, reviews: Loader<Review>}} History */

/** @param {DriftEvent} event */
export const isOfRelation = event => event.target !== null && event.source === event.target;

/**
 * Unless driftguard.record_query_text is on, an event has only its commands' tags.
 * @param {{statement: string | null}} event
 */
const hasQueryText = ({statement}) => /[^A-Z ,;]/.test(statement ?? "");

/** @param {DriftEvent} event */
function story(event) {
  const actor = event.actor && element("strong", "", event.actor);
  const subject = event.source ? code(event.source) : "a file";

  if (event.blocked) return [actor, " tried to change ", subject, ", and was refused "];
  if (event.origin === "ddl") return [actor, " changed ", subject, " "];
  if (event.report.changed[0]?.code === "file_overdue") return ["A file was found to be late "];
  if (event.origin === "check") return ["A check found drift in ", subject, " "];
  if (isOfRelation(event)) return ["The connection ", actor, " found a change in ", subject, " "];
  return [`The ${event.origin} `, actor, " took in ", subject, " "];
}

/** @param {DriftEvent} event */
const title = event => div(
  "masthead",
  element("h1", "", `${event.contract}: ${event.summary} `, span("light muted", `#${event.id}`)),
  div("line", span(`state ${toneOf(event)}`, icon(event.status), label(event.status)),
      paragraph("muted", story(event), when(event.created_at))));

/** @param {DriftEvent} event */
const sidebar = ({approval, report, ...event}) => element("aside", "", facts([
  ["Verdict", [badge(event.severity, event.severity), " ",
               event.violated && badge("violation", "major"), " ",
               event.blocked && badge("refused", "info")]],
  ["Changes", changeCounts(report)],
  ["Score", `${report.score} of 100, ${report.result}`],
  ["Approval", approval && [label(approval.status),
                            approval.status === "open" && [", expires ", when(approval.expires_at)]]],
  ["Contract", [link(contractAddress(event.contract), event.contract), ", ",
                link(address(path`contracts/${event.contract}/versions`, {to: event.version}),
                     `version ${event.version}`)]],
  ["Source", event.source],
  ["Target", event.target],
  ["Origin", [event.origin === "ddl" ? "DDL" : label(event.origin),
              event.application && `, from ${event.application}`]],
  ["Commands", !hasQueryText(event) && event.statement],
  ["Seen", event.seen > 1 && [`${count(event.seen, "time")}, last `, when(event.last_seen_at)]],
]));

/** @param {Attempt} attempt */
const attemptRow = ({actor, application, attempted_at}) => row(
  icon("shield"), [element("strong", "", actor), application && span("muted", `from ${application}`)],
  null, span("muted", when(attempted_at)));

/** @param {Sighting} file */
const fileRow = ({source, seen_at}) => row(icon("file"), source, null, span("muted", when(seen_at)));

/** @type {(review: Review, event: DriftEvent) => HTMLElement} */
function reviewRow({status, note, reviewed_by, reviewed_at}, {approval}) {
  const isApproval = approval?.approved_at === reviewed_at;
  const verb = status === "pending" ? "reopened" : isApproval ? "approved" : status;

  return row(icon(status, status), [element("strong", "", reviewed_by), `${verb} this`],
             note && paragraph("note", note), span("muted", when(reviewed_at)));
}

/**
 * @param {DriftEvent} event
 * @param {History} history
 * @param {{advice?: Child, review: Child}} additions what comes before and after the history
 */
export async function eventView(event, history, {advice, review}) {
  const [attempts, files, reviews] = await Promise.all([
    event.blocked ? pagedList(history.attempts, attemptRow, null) : null,
    pagedList(history.files, fileRow, null),
    pagedList(history.reviews, item => reviewRow(item, event), null),
  ]);

  return [title(event), div(
    "split",
    div("stack",
        reportDiff(event, `Contract, version ${event.version}`,
                   `${event.blocked ? "Attempted on" : "Found in"} ${event.source ?? "a file"}`),
        hasQueryText(event) && box("Statement", copyable(event.statement ?? "")),
        advice,
        attempts && box("Attempts", attempts),
        files && box("Files", files),
        reviews && box("Reviews", reviews),
        review),
    sidebar(event))];
}
