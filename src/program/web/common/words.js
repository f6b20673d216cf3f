// Numbers and times, in words.

import {element} from "./dom.js";

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];
const MONTH_SECONDS = 30 * 86400;

const relative = new Intl.RelativeTimeFormat("en");
const days = new Intl.DateTimeFormat("en", {dateStyle: "medium"});
const moments = new Intl.DateTimeFormat("en", {dateStyle: "medium", timeStyle: "short"});

let isLive = true;

// A report is read long after it was written, when "2 hours ago" would mislead.
export function showExactTimes() {
  isLive = false;
}

/** @param {number} number */
export const digits = number => number.toLocaleString("en");

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} name such as bucket_name */
export const label = name => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @param {Date} date */
function distance(date) {
  const seconds = (date.getTime() - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? [];

  if (Math.abs(seconds) > MONTH_SECONDS) return `on ${days.format(date)}`;
  return unit && size ? relative.format(Math.round(seconds / size), unit) : "just now";
}

/** @param {string} stamp */
export function when(stamp) {
  const date = new Date(stamp);

  // PostgreSQL has "infinity", and years that JavaScript cannot read.
  if (Number.isNaN(date.getTime())) return element("time", "", stamp);
  return element("time", {dateTime: stamp, title: date.toString()},
                 isLive ? distance(date) : moments.format(date));
}

/** @param {unknown} error */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);

  return text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}
