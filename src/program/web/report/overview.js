// The figures and the chart above the report's inbox.

import {div, element, paragraph, span} from "../common/dom.js";
import {count, digits} from "../common/words.js";
import {data} from "./snapshot.js";

const MOST_BARS = 90;
const DAY = 24 * 60 * 60 * 1000;
const SEVERITIES = ["major", "minor", "trivial"];

/** @typedef {{day: string, total: number, events: Record<string, number>}} Bar */

/** @type {(number: number, tone: string, context: string, title: string) => HTMLElement} */
const tile = (number, tone, context, title) => div(
  "box tile",
  paragraph("", element("strong", number > 0 ? tone : "", digits(number)), span("muted", context)),
  title);

function tiles() {
  const violated = data.contracts.filter(contract => contract.violations > 0).length;
  const failing = data.connections.filter(connection => connection.health !== "healthy").length;

  return div(
    "tiles",
    tile(data.totals.pending, "minor", "", "Events to review"),
    tile(violated, "major", `of ${digits(data.contracts.length)}`, "Contracts with violations"),
    tile(data.totals.refused, "", `in ${count(data.days, "day")}`, "Changes refused"),
    tile(failing, "major", `of ${digits(data.connections.length)}`, "Connections failing"));
}

/** @param {number} daysPerBar */
function barsOf(daysPerBar) {
  const first = Date.parse(data.first_day);

  /** @type {Bar[]} */
  const bars = Array.from({length: Math.ceil(data.days / daysPerBar)}, (_, i) => ({
    day: new Date(first + i * daysPerBar * DAY).toISOString().slice(0, 10), total: 0, events: {},
  }));

  for (const {day, severity, events} of data.timeline) {
    const bar = bars[Math.floor((Date.parse(day) - first) / DAY / daysPerBar)] ?? bars.at(-1);

    bar.events[severity] = (bar.events[severity] ?? 0) + events;
    bar.total += events;
  }
  return bars;
}

/** @type {(bar: Bar, highest: number) => HTMLElement} */
function drawBar({day, events}, highest) {
  const severities = SEVERITIES.filter(severity => events[severity]);
  const counts = severities.map(severity => `${digits(events[severity])} ${severity}`);

  return element(
    "div", {className: "day", title: `${day}: ${counts.join(", ") || "none"}`},
    severities.map(severity => {
      const part = div(severity);

      part.style.height = `${100 * events[severity] / highest}%`;
      return part;
    }));
}

function timeline() {
  const daysPerBar = Math.ceil(data.days / MOST_BARS);
  const bars = barsOf(daysPerBar);
  const highest = Math.max(...bars.map(bar => bar.total));
  const unit = daysPerBar === 1 ? "a day" : `in ${daysPerBar} days`;

  return div(
    "box timeline",
    div("line", element("h2", "", "Drift over time"),
        paragraph("legend", SEVERITIES.map(severity => span(severity, severity)))),
    paragraph("scale", highest > 0 ? `At most ${count(highest, "new event")} ${unit}` : "No new events"),
    div("days", bars.map(bar => drawBar(bar, highest))),
    paragraph("line axis", span("", bars[0].day), span("", data.now.slice(0, 10))));
}

export const overview = () => div("overview", tiles(), timeline());
