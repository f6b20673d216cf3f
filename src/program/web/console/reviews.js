// The reviews that an event can be given, and what each does.

import {button, div, element, fill, paragraph} from "../common/dom.js";
import {box} from "../common/parts.js";
import {count} from "../common/words.js";
import {isAtLeast, send} from "./api.js";
import {ask, choice, finish, form, noteField, submitButton} from "./forms.js";

/** @import {DriftEvent, EventSummary} from "../common/types.js" */

/**
 * @typedef {object} Option what the server found by trying a review
 * @property {string} action
 * @property {number | null} new_version
 * @property {string | null} summary
 * @property {string | null} new_mode
 */

/** @type {Record<string, {title: string, done: string, effect: string}>} */
const REVIEWS = {
  approve: {
    title: "Approve", done: "Approved",
    effect: "Lets exactly these changes through, once, within 7 days. " +
            "The contract changes only when they commit.",
  },
  learn: {
    title: "Learn from the file", done: "Learned from",
    effect: "Files like this one and like the earlier ones will both pass.",
  },
  update: {
    title: "Resolve and update the contract", done: "Resolved",
    effect: "The contract takes these changes now.",
  },
  resolve: {
    title: "Resolve", done: "Resolved",
    effect: "The contract stays as it is. If the drift comes again, it is a new event.",
  },
  ignore: {
    title: "Ignore", done: "Ignored",
    effect: "The contract stays as it is. Until it has a new version, this drift stays out of the inbox.",
  },
  reject: {
    title: "Reject", done: "Rejected",
    effect: "Marks the change as not wanted. It undoes nothing, and only an admin can reopen it.",
  },
  reopen: {
    title: "Reopen", done: "Reopened",
    effect: "Puts it back in the inbox, and withdraws an unused approval. The contract stays as it is.",
  },
};

/** @type {(action: string, events: EventSummary[], note: string) => Promise<void>} */
async function review(action, events, note) {
  await send("POST", "reviews", {events: events.map(event => event.id), action, note: note || null});
  await finish(`${REVIEWS[action].done} ${
    events.length > 1 ? count(events.length, "event") : `event #${events[0].id}`}.`);
}

/** @type {(option: Option, event: DriftEvent) => string} */
const effectOf = ({action, new_version, summary, new_mode}, event) => [
  REVIEWS[action].effect,
  new_version && `Makes version ${new_version}: ${summary}.`,
  new_mode && `Its mode becomes ${new_mode}.`,
  action === "update" && event.blocked && "Checks fail until the change is deployed.",
].filter(Boolean).join(" ");

/** @type {(event: DriftEvent, options: Option[]) => HTMLElement | null} */
export function reviewBox(event, options) {
  if (options.length === 0)
    return event.status === "pending" ? paragraph("notice", "It takes an editor to review this.") : null;

  const submit = submitButton(REVIEWS[options[0].action].title);
  const choices = options.map((option, i) => choice({
    type: "radio", name: "action", value: option.action, checked: i === 0,
    onchange: () => fill(submit, REVIEWS[option.action].title),
  }, REVIEWS[option.action].title, effectOf(option, event)));

  return box("Review", div("padded", form(
    [element("fieldset", {className: "choices", ariaLabel: "Review"}, choices), noteField()], submit,
    ({action, note}) => review(action, [event], note))));
}

/**
 * Those that change a contract are left to the event's own page, which says how.
 * @param {EventSummary[]} events
 */
function actionsForAll(events) {
  const pending = events.filter(event => event.status === "pending").length;

  if (pending === 0) return isAtLeast("admin") ? ["reopen"] : [];
  if (pending < events.length) return [];
  return [...(events.every(event => event.blocked) ? ["approve"] : []), "resolve", "ignore",
          ...(isAtLeast("admin") ? ["reject"] : [])];
}

/** @param {EventSummary[]} events */
export function reviewButtons(events) {
  const buttons = actionsForAll(events).map(action => {
    const {title, effect} = REVIEWS[action];

    return button(title, () => ask(
      `${title} ${count(events.length, "event")}?`, [paragraph("", effect), noteField()],
      submitButton(title), ({note}) => review(action, events, note)), "small");
  });

  return buttons.length > 0 ? buttons : paragraph("muted", "No review that you can give suits all of these.");
}
