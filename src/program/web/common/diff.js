// A diff: side by side, or one line under the other on a narrow screen.

import {button, div, element, paragraph, span} from "./dom.js";
import {badge} from "./parts.js";
import {CATEGORIES, reportRows} from "./shape_rows.js";
import {count} from "./words.js";

/** @import {Line, Row} from "./shape_rows.js" */
/** @import {Change, Report, Shape} from "./types.js" */

const SHORTEST_FOLD = 4;

/** @type {(line: Line | undefined, side: "del" | "ins", isSame: boolean) => HTMLElement} */
function half(line, side, isSame) {
  if (!line) return div("absent");
  return element(isSame ? "div" : side, `half ${side === "del" ? "left" : "right"}`,
                 span("name", line.name), " ", span("detail", line.detail));
}

/** @param {Change} change */
const remark = ({message, violates, points, confidence = 1, used_by}) => div(
  "remark",
  paragraph("", message, used_by && span("users", `At the time: ${used_by}`)),
  span("muted", confidence < 1 && `${Math.round(confidence * 100)}% sure, `, count(points, "point")),
  violates && badge("violation", "major"));

/** @param {Row} row */
const drawRow = ({left, right, kind, changes}) => div(
  `pair ${kind}`,
  (left || right) && [half(left, "del", kind === "same"), half(right, "ins", kind === "same")],
  changes.map(remark));

/** @param {Row[]} rows */
function fold(rows) {
  const folded = button(`Show ${count(rows.length, "unchanged line")}`,
                        () => folded.replaceWith(div("", rows.map(drawRow))), "fold");

  return folded;
}

/** @type {(rows: Row[], leftTitle: string, rightTitle: string) => HTMLElement} */
export function diff(rows, leftTitle, rightTitle) {
  const drawn = [];
  let unchanged = [];

  for (const row of [...rows, null]) {
    if (row?.kind === "same") {
      unchanged.push(row);
      continue;
    }
    drawn.push(unchanged.length < SHORTEST_FOLD ? unchanged.map(drawRow) : fold(unchanged));
    if (row) drawn.push(drawRow(row));
    unchanged = [];
  }
  return div("diff box", div("titles", span("left", leftTitle), span("right", rightTitle)), drawn);
}

/** @param {Report} report */
export const changeCounts = report => span("counts", CATEGORIES.map(category =>
  report[category].length > 0 && span(category, `${report[category].length} ${category}`)));

/**
 * @param {{report: Report, expected: Shape | null, shape: Shape | null}} compared
 * @param {string} leftTitle
 * @param {string} rightTitle
 */
export const reportDiff = ({report, expected, shape}, leftTitle, rightTitle) =>
  diff(reportRows(report, expected, shape), leftTitle, rightTitle);
