// The inbox, in which an editor can tick several events and review them at once.

import {div, element, fill, span} from "../common/dom.js";
import {eventList} from "../common/inbox.js";
import {heading} from "../common/parts.js";
import {digits} from "../common/words.js";
import {isAtLeast, labels, pages} from "./api.js";
import {reviewButtons} from "./reviews.js";

/** @import {EventSummary} from "../common/types.js" */

function newSelection() {
  /** @type {Map<HTMLInputElement, EventSummary>} */
  const ticks = new Map();
  const all = element("input", {type: "checkbox"});
  const caption = span("");
  const actions = div("actions");
  const shown = () => [...ticks].filter(([tick]) => tick.isConnected);
  const update = () => {
    const chosen = shown().filter(([tick]) => tick.checked).map(([, event]) => event);

    all.checked = chosen.length > 0 && chosen.length === shown().length;
    all.indeterminate = chosen.length > 0 && !all.checked;
    fill(caption, chosen.length > 0 ? `${digits(chosen.length)} selected` : "Select all");
    fill(actions, chosen.length > 0 && reviewButtons(chosen));
  };

  all.onchange = () => {
    for (const [tick] of shown()) tick.checked = all.checked;
    update();
  };
  return {
    bar: div("bar selection", element("label", "", all, caption), actions),
    clear() {
      ticks.clear();
      update();
    },

    /** @param {EventSummary} event */
    tick(event) {
      const tick = element(
        "input", {type: "checkbox", ariaLabel: `Select event ${event.id}`, onchange: update});

      ticks.set(tick, event);
      if (all.checked) Object.assign(all, {checked: false, indeterminate: true});
      return tick;
    },
  };
}

export async function inboxScreen() {
  return [
    heading("Inbox"),
    await eventList(await labels(), query => pages("events", query),
                    isAtLeast("editor") ? newSelection() : undefined),
  ];
}
