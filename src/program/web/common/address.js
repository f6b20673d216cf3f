// Addresses. The view and its filters are in the fragment, as #/events?status=pending, which works
// in a file as well as on a server.

/** @import {Query} from "./types.js" */

export function here() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");

  return {path, query: Object.fromEntries(new URLSearchParams(query.join("?")))};
}

/**
 * A template's tag: path`contracts/${name}` escapes the name.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} names
 */
export const path = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

/**
 * It stays in the present organisation, and leaves out what is empty.
 * @param {string} target
 * @param {Query} query
 */
export function withQuery(target, query) {
  const stated = Object.entries({org: here().query.org, ...query})
    .filter(([, value]) => value !== undefined && value !== null && value !== "")
    .map(([name, value]) => [name, String(value)]);

  return stated.length > 0 ? `${target}?${new URLSearchParams(stated)}` : target;
}

/** @type {(target: string, query?: Query) => string} */
export const address = (target, query = {}) => withQuery(`#/${target}`, query);

/** @param {string} name */
export const contractAddress = name => address(path`contracts/${name}`);

/** @param {number} id */
export const eventAddress = id => address(path`events/${id}`);

/**
 * Changes the address without drawing the view again.
 * @param {Query} changes
 */
export function noteInAddress(changes) {
  history.replaceState(null, "", address(here().path, {...here().query, ...changes}));
}
