// The JSON API, which is all that the console knows of the server.

import {here, withQuery} from "../common/address.js";

/** @import {Labels, Loader, Query} from "../common/types.js" */

/**
 * @typedef {object} Me
 * @property {string} role
 * @property {string} database
 * @property {string} org
 * @property {Record<string, string>} levels by organisation
 * @property {string | null} observed_since
 */

const LEVELS = ["viewer", "editor", "admin"];

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @type {{me: Me | null, redraw: () => Promise<void>}} */
export const session = {me: null, redraw: async () => {}};

/**
 * Only for choosing what to offer. The database decides what is allowed.
 * @param {string} level
 */
export const isAtLeast = level => LEVELS.indexOf(
  session.me?.levels[here().query.org ?? session.me.org] ?? "") >= LEVELS.indexOf(level);

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body] a file, or else what is sent as JSON
 * @param {Query} [query]
 * @returns {Promise<any>}
 */
export async function send(method, path, body, query = {}) {
  const isFile = body instanceof Blob;
  const response = await fetch(withQuery(`api/v1/${path}`, query), {
    method,
    headers: {
      "X-Requested-With": "driftguard",
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
    },
    body: isFile ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError("the server cannot be reached. Check the network, and try again", 0);
  });
  const reply = await response.json().catch(() => ({error: `the server answered ${response.status}`}));

  if (response.ok) return reply;

  // The login has ended, so its form takes the place of the screen.
  if (response.status === 401 && session.me) {
    session.me = null;
    session.redraw();
  }
  throw new ApiError(reply.error, response.status);
}

/** @type {(path: string, query?: Query) => Promise<any>} */
export const get = (path, query) => send("GET", path, undefined, query);

/** @type {(path: string, query?: Query) => Loader<any>} */
export const pages = (path, query) => after => get(path, {...query, after});

/** @type {() => Promise<Labels>} */
export const labels = () => get("labels");

/**
 * A whole list, of those that are never long.
 * @param {string} path
 * @returns {Promise<any[]>}
 */
export async function everything(path) {
  const items = [];

  for (let after = ""; after !== null;) {
    const page = await get(path, {after, limit: 1000});

    items.push(...page.items);
    after = page.next;
  }
  return items;
}
