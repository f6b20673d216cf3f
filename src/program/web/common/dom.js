// Making elements. Users' text reaches the page only as text nodes and properties, never as markup.

/** @typedef {Node | string | number | null | undefined | false | Children} Child */
/** @typedef {{[position: number]: Child, length: number}} Children an array, to any depth */

// Characters that would hide in a name, or turn the text after it around.
const UNSEEN = /(?![\t\n\r\u200c\u200d])[\p{Cc}\p{Cf}\u2028\u2029]/gu;

/** @param {string} text */
const visible = text => text.replace(
  UNSEEN, character => `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`);

/**
 * Replaces an element's children. Those that are null, undefined or false are left out.
 * @template {Element} E
 * @param {E} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of /** @type {unknown[]} */ (children).flat(Infinity)) {
    if (child instanceof Node) parent.append(child);
    else if (child || child === 0) parent.append(visible(String(child)));
  }
  return parent;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties or only its class
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = fill(document.createElement(tag), ...children);

  if (typeof properties === "object") Object.assign(made, properties);
  else if (properties) made.className = properties;
  return made;
}

/** @typedef {(className: string, ...children: Child[]) => HTMLElement} Maker */

/** @type {Maker} */
export const div = (className, ...children) => element("div", className, ...children);

/** @type {Maker} */
export const span = (className, ...children) => element("span", className, ...children);

/** @type {Maker} */
export const paragraph = (className, ...children) => element("p", className, ...children);

/** @param {Child} text */
export const code = text => element("code", "", text);

/** @type {(href: string, text: Child, className?: string) => HTMLAnchorElement} */
export const link = (href, text, className = "") => element("a", {href, className}, text);

/** @type {(text: string, onclick: () => unknown, className?: string) => HTMLButtonElement} */
export const button = (text, onclick, className = "") =>
  element("button", {type: "button", className, onclick: () => void onclick()}, text);

/**
 * An element of the page's own HTML.
 * @param {string} selector
 */
export const find = selector => /** @type {HTMLElement} */ (document.querySelector(selector));

const RING = "M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13z";

/** @type {Record<string, string>} */
const ICONS = {
  pending: `${RING}M8 7.3a.7 .7 0 1 0 0 1.4a.7 .7 0 0 0 0-1.4z`,
  resolved: `${RING}M5.2 8.2l2 2l3.6-4`,
  ignored: `${RING}M5.2 8h5.6`,
  rejected: `${RING}M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4`,
  warning: `${RING}M8 4.8v3.6M8 11v.1`,
  shield: "M8 1.5l5.5 2v4.2c0 3.2-2.2 5.6-5.5 6.8c-3.3-1.2-5.5-3.6-5.5-6.8v-4.2zM5.7 7.7h4.6",
  table: "M2 3h12v10h-12zM2 6.5h12M6.5 6.5v6.5",
  file: "M3.5 1.5h5.5l3.5 3.5v9.5h-9zM9 1.5v3.5h3.5",
};

/**
 * @param {string} name
 * @param {string} [tone]
 */
export function icon(name, tone = "") {
  const picture = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");

  picture.setAttribute("viewBox", "0 0 16 16");
  picture.setAttribute("class", `icon ${tone}`);
  picture.ariaHidden = "true";
  path.setAttribute("d", ICONS[name]);
  return fill(picture, path);
}
