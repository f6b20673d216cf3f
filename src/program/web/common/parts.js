// The parts that screens are made of.

import {here, noteInAddress} from "./address.js";
import {button, div, element, fill, link, paragraph, span} from "./dom.js";
import {explain} from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Loader} from "./types.js" */

const PAGE_SIZE = 50;
const TYPING_PAUSE_MILLISECONDS = 250;

// A search hands back short pages, and this many are fetched before the person is asked.
const PAGES_AT_ONCE = 10;

/** @type {(text: Child, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => span(`badge ${tone}`, text);

/** @type {(title: Child, about?: Child, ...actions: Child[]) => HTMLElement} */
export const heading = (title, about, ...actions) => div(
  "heading", div("", element("h1", "", title), about && paragraph("muted", about)),
  div("actions", ...actions));

/** @type {(title: Child, ...content: Child[]) => HTMLElement} */
export const box = (title, ...content) =>
  element("section", "box", title && element("h2", "bar", title), ...content);

/** @type {(title: string, advice: Child, action?: Child) => HTMLElement} */
export const emptyState = (title, advice, action) =>
  div("empty", element("h2", "", title), paragraph("muted", advice), action);

/** @param {unknown} error */
export const errorNotice = error =>
  element("p", {className: "notice major", role: "alert"}, explain(error));

/** @param {Child[]} items joined by dots, less those that are missing */
export const details = (...items) =>
  paragraph("details", ...items.filter(Boolean).map(item => span("", item)));

/** @type {(lead: Child, title: Child, below: Child, ...end: Child[]) => HTMLElement} */
export const row = (lead, title, below, ...end) => element(
  "li", "row", lead && div("lead", lead), div("text", div("line", title), below),
  end.some(Boolean) && div("actions", ...end));

/** @param {[string, Child][]} pairs those with no value are left out */
export const facts = pairs => element("dl", "facts", pairs.filter(([, value]) => value).map(
  ([term, value]) => div("", element("dt", "", term), element("dd", "", value))));

/** @type {(current: string, tabs: [string, string][]) => HTMLElement} */
export const tabBar = (current, tabs) => element("nav", "tabs", tabs.map(
  ([title, href]) => Object.assign(link(href, title),
                                   {ariaCurrent: title === current ? "page" : null})));

/** @param {string} text */
export function copyable(text) {
  const shown = element("pre", {tabIndex: 0}, text);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(shown);

    // Without HTTPS there is no clipboard, and the selection has to do.
    await navigator.clipboard?.writeText(text).then(() => fill(copy, "Copied"), () => null);
  }, "small");

  return div("copyable", shown, copy);
}

/** @typedef {string | [string, string]} Choice a value, or a value and its text */

/** @type {(name: string, choices: Choice[], value?: string) => HTMLSelectElement} */
export function select(name, choices, value) {
  const pairs = choices.map(choice => (typeof choice === "string" ? [choice, choice] : choice));

  // An address can name what the list lacks.
  if (value && !pairs.some(([known]) => known === value)) pairs.push([value, value]);
  return element("select", {name}, pairs.map(
    ([choice, text]) => element("option", {value: choice, selected: choice === value}, text)));
}

/** @type {(name: string, title: string, choices: Choice[]) => HTMLSelectElement} */
export const filter = (name, title, choices) => Object.assign(
  select(name, [["", title], ...choices], here().query[name]), {ariaLabel: title});

/** @param {string} placeholder */
export const searchBox = placeholder => element(
  "input", {type: "search", name: "q", value: here().query.q ?? "", placeholder, ariaLabel: "Search"});

/** @param {HTMLFormElement} form */
export const valuesOf = form =>
  /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));

/**
 * Draws the results now and after each change of the form, whose values are kept in the address.
 * @param {HTMLFormElement} form
 * @param {HTMLElement} results
 * @param {(values: Record<string, string>) => Promise<Child>} draw
 */
export async function followFilters(form, results, draw) {
  let timer = 0;
  let drawn = "";
  const redraw = async () => {
    const values = valuesOf(form);
    const wanted = JSON.stringify(values);

    clearTimeout(timer);
    if (wanted === drawn) return;
    if (drawn && !form.isConnected) return;
    if (drawn) noteInAddress(values);
    drawn = wanted;
    results.ariaBusy = "true";
    const content = await draw(values).catch(errorNotice);

    if (wanted === drawn) fill(results, content).ariaBusy = "false";
  };

  form.onchange = redraw;
  form.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(redraw, TYPING_PAUSE_MILLISECONDS);
  };
  form.onsubmit = submission => {
    submission.preventDefault();
    redraw();
  };
  await redraw();
}

/**
 * @template T
 * @param {T[]} items
 * @returns {Loader<T>}
 */
export const pagesOf = items => async after => {
  const end = Number(after) + PAGE_SIZE;

  return {items: items.slice(Number(after), end), next: end < items.length ? String(end) : null};
};

/**
 * Rows, with a button that fetches more.
 * @template T
 * @param {Loader<T>} load
 * @param {(item: T) => HTMLElement} draw
 * @param {HTMLElement | null} ifEmpty
 */
export async function pagedList(load, draw, ifEmpty) {
  const rows = element("ul", "rows");
  const foot = div("foot");
  const list = div("", rows, foot);

  /** @param {string | null} after */
  const extend = async after => {
    let page = await load(after);

    for (let i = 1; i < PAGES_AT_ONCE && page.next && page.items.length === 0; i++)
      page = await load(page.next);
    const {items, next} = page;
    const added = items.map(draw);

    rows.append(...added);
    if (after) added[0]?.querySelector("a")?.focus();
    fill(foot, next && button(items.length > 0 ? "Show more" : "Search further back", () => {
      fill(foot, "Loading…");
      extend(next).catch(error => fill(foot, errorNotice(error)));
    }));
    if (!next && rows.childElementCount === 0) fill(list, ifEmpty);
  };

  await extend(null);
  return list.childElementCount > 0 ? list : null;
}
