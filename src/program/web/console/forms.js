// Forms and dialogs. A failure shows beside what was typed, which stays.

import {button, div, element, fill, find, paragraph, span} from "../common/dom.js";
import {copyable, errorNotice, valuesOf} from "../common/parts.js";
import {explain} from "../common/words.js";
import {session} from "./api.js";

/** @import {Child} from "../common/dom.js" */

/** @typedef {(values: Record<string, string>, form: HTMLFormElement) => Promise<unknown>} Submit */

const NEWS_MILLISECONDS = 6000;

let newsTimer = 0;

/** @param {string} text */
export function announce(text) {
  fill(find("#news"), text);
  clearTimeout(newsTimer);
  newsTimer = setTimeout(() => fill(find("#news")), NEWS_MILLISECONDS);
}

/**
 * Draws the screen again, or another one, and says what was done.
 * @param {string} news
 * @param {string} [destination]
 */
export async function finish(news, destination) {
  if (destination) history.pushState(null, "", destination);
  await session.redraw();
  announce(news);
}

/** @type {(name: string, properties?: Partial<HTMLInputElement>) => HTMLInputElement} */
export const input = (name, properties) =>
  element("input", {name, autocomplete: "off", spellcheck: false, ...properties});

/** @type {(title: string, control: HTMLElement, hint?: string) => HTMLElement} */
export const field = (title, control, hint) =>
  element("label", "field", span("", title), control, hint && element("small", "", hint));

/** @type {(properties: Partial<HTMLInputElement>, title: Child, hint?: Child) => HTMLElement} */
export const choice = (properties, title, hint) => element(
  "label", "choice", element("input", properties),
  span("", element("strong", "", title), hint && element("small", "", hint)));

export const noteField = () => field("Note", element(
  "textarea", {name: "note", rows: 2, placeholder: "Why, for whoever looks later (optional)"}));

/** @type {(text: string, className?: string) => HTMLButtonElement} */
export const submitButton = (text, className = "primary") => element("button", className, text);

/** @type {(content: Child, buttons: Child, submit: Submit) => HTMLFormElement} */
export function form(content, buttons, submit) {
  const trouble = div("");
  const actions = div("actions", buttons);
  const made = element("form", "form", content, trouble, actions);

  made.onsubmit = async submission => {
    submission.preventDefault();
    if (made.ariaBusy === "true") return;
    fill(trouble);
    made.ariaBusy = "true";
    await submit(valuesOf(made), made).catch(error => fill(trouble, errorNotice(error)));
    made.ariaBusy = "false";
  };
  return made;
}

/** @type {(title: string, content: (close: () => void) => Child) => void} */
function openDialog(title, content) {
  const dialog = element("dialog", {ariaLabel: title, onclose: () => dialog.remove()});

  fill(dialog, div("form", element("h2", "", title), content(() => dialog.close())));
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * A form in a dialog, which closes once it has been sent.
 * @type {(title: string, content: Child, action: HTMLButtonElement, submit: Submit) => void}
 */
export const ask = (title, content, action, submit) => openDialog(title, close => form(
  content, [action, button("Cancel", close)], (...sent) => submit(...sent).then(close)));

/** @type {(title: string, explanation: string, secret: string) => void} */
export const showOnce = (title, explanation, secret) => openDialog(title, close => [
  paragraph("", explanation), copyable(secret),
  paragraph("notice minor", "Copy it now. It cannot be shown again."),
  div("actions", button("Done", close, "primary")),
]);

/**
 * A button that acts at once. The work returns what to say afterwards.
 * @type {(text: string, work: () => Promise<string>) => HTMLButtonElement}
 */
export function actionButton(text, work) {
  const made = button(text, async () => {
    made.disabled = true;
    await work().then(finish, error => announce(explain(error)));
    made.disabled = false;
  }, "small");

  return made;
}

/**
 * A button that first says what it will do.
 * @type {(verb: string, subject: string, effect: string, work: Submit) => HTMLButtonElement}
 */
export const carefulButton = (verb, subject, effect, work) => button(
  verb, () => ask(`${verb} ${subject}?`, paragraph("", effect), submitButton(verb, "danger"), work),
  "small");
