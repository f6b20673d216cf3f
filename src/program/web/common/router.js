// Draws the screen that the address names.

import {address, here} from "./address.js";
import {element, fill, find, link} from "./dom.js";
import {emptyState} from "./parts.js";
import {explain} from "./words.js";

/** @import {Child} from "./dom.js" */

/**
 * A pattern, in which each "*" is a name that the screen is given; the tab that it belongs to; and
 * the screen.
 * @typedef {[string, string, (...names: string[]) => Child | Promise<Child>]} Route
 */

let drawings = 0;
let drawnPath = "";

/** @param {Route[]} routes */
function match(routes) {
  const parts = here().path.split("/");

  for (const [pattern, tab, screen] of routes) {
    const wanted = pattern.split("/");

    if (wanted.length === parts.length && wanted.every((part, i) => [parts[i], "*"].includes(part)))
      return {tab, draw: () => screen(...parts.filter((_, i) => wanted[i] === "*")
                                              .map(decodeURIComponent))};
  }
  return {tab: "", draw: () => Promise.reject(new Error("there is no page at this address"))};
}

/** @param {unknown} error */
const failure = error => [
  element("h1", "unseen", "Error"),
  emptyState("This page cannot be shown", explain(error), link(address(""), "Go to the inbox")),
];

/** @param {Route[]} routes */
export async function drawScreen(routes) {
  const drawing = ++drawings;
  const main = find("main");
  const {tab, draw} = match(routes);

  main.ariaBusy = "true";
  for (const item of document.querySelectorAll("header nav a"))
    item.ariaCurrent = item.textContent === tab ? "page" : null;
  document.querySelector("header [aria-current]")?.scrollIntoView({block: "nearest", inline: "center"});
  const content = await Promise.resolve().then(draw).catch(failure);

  if (drawing !== drawings) return;
  fill(main, content).ariaBusy = "false";
  document.title = `${main.querySelector("h1")?.textContent} · driftguard`;
  if (drawing > 1) (main.querySelector("input[autofocus]") ? find("[autofocus]") : main)
    .focus({preventScroll: true});
  if (drawnPath !== here().path) scrollTo(0, 0);
  drawnPath = here().path;
}

/** @param {[string, string][]} tabs each one's title and path */
export function drawTabs(tabs) {
  fill(find("header nav"), tabs.map(([title, target]) => link(address(target), title)));
}
