// Two files against each other, or a file against a contract.

import {eventAddress, here, noteInAddress, path} from "../common/address.js";
import {changeCounts, reportDiff} from "../common/diff.js";
import {div, element, fill, link, paragraph, span} from "../common/dom.js";
import {badge, heading, select} from "../common/parts.js";
import {changesOf} from "../common/shape_rows.js";
import {get, isAtLeast, labels, send} from "./api.js";
import {filesOf, shapeOf, upload} from "./files.js";
import {field, form, input, submitButton} from "./forms.js";
import {changedReading, foldedReadingFields} from "./reading.js";

/** @import {Child} from "../common/dom.js" */
/** @import {Report, Shape} from "../common/types.js" */

/**
 * @param {{report: Report, expected: Shape | null, shape: Shape | null}} compared
 * @param {[string, string]} titles
 * @param {Child} outcome
 */
function result(compared, titles, outcome) {
  const {report} = compared;

  if (changesOf(report).length === 0)
    return paragraph("notice good", `No drift: ${titles[1]} matches ${titles[0]}.`);
  return div(
    "stack",
    div("line", element("h2", "", "Drift"), badge(report.severity, report.severity),
        report.violated && badge("violation", "major"), changeCounts(report),
        span("muted", `· Score ${report.score} of 100 · `, outcome)),
    reportDiff(compared, ...titles));
}

/** @type {(first: File, second: File, reading: object) => Promise<HTMLElement>} */
async function compareFiles(first, second, reading) {
  const expected = await shapeOf(first, reading);
  const shape = await shapeOf(second, reading);
  const report = await send("POST", "comparisons", {source: expected, target: shape});

  return result({report, expected, shape}, [first.name, second.name], "Nothing was stored");
}

/** @type {(contract: string, file: File, reading: object) => Promise<HTMLElement>} */
async function checkFile(contract, file, reading) {
  const {items: [{report, event_id}]} = await upload(path`contracts/${contract}/files`, file, reading);
  const compared = event_id ? await get(path`events/${event_id}`) : {report, expected: null, shape: null};

  return result(compared, [`contract ${contract}`, file.name],
                event_id ? link(eventAddress(event_id), `Recorded as event #${event_id}`)
                         : "Nothing was stored");
}

export async function compareScreen() {
  const contracts = select("contract", [["", "None"], ...(await labels()).contracts],
                           here().query.contract);
  const first = input("expected", {type: "file", required: !contracts.value});
  const results = element("div", {className: "stack", ariaLive: "polite"});
  const fields = [
    div("fields even",
        field("Expected file", first, "Optional with a contract"),
        field("New file", input("actual", {type: "file", required: true})),
        field("Link a contract", contracts, isAtLeast("editor")
          ? "The new file's drift from it becomes an event" : "An editor's check would make an event")),
    foldedReadingFields(),
  ];

  contracts.onchange = () => {
    first.required = !contracts.value;
    noteInAddress({contract: contracts.value});
  };
  return [
    heading("Compare", "See how a file differs from another, or from a contract. No file is kept."),
    div("stack", div("box padded", form(fields, submitButton("Compare"), async (values, sent) => {
      const [[expected], [actual]] = [filesOf(sent, "expected"), filesOf(sent, "actual")];
      const reading = changedReading(values);
      const linked = values.contract ? (await get(path`contracts/${values.contract}`)).shape : {};

      fill(results);
      if (expected)
        results.append(await compareFiles(expected, actual, {...linked.reading, ...reading}));
      if (values.contract) results.append(await checkFile(values.contract, actual, reading));
    })), results),
  ];
}
