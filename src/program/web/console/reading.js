// The fields of a "reading": how files are to be read, where that should not be guessed.

import {div, element} from "../common/dom.js";
import {select} from "../common/parts.js";
import {label} from "../common/words.js";
import {field, input} from "./forms.js";

/**
 * @typedef {object} Kind
 * @property {(name: string, value: string) => HTMLElement} control
 * @property {(text: string) => unknown} read
 */

/** @type {(name: string, value: string) => HTMLElement} */
const lines = (name, value) => element("textarea", {name, value, rows: 2, spellcheck: false});

/** @type {Record<string, Kind>} */
const KINDS = {
  format: {
    control: (name, value) =>
      select(name, [["", "From the file"], "csv", "json", "xml", "x12", "kv"], value),
    read: text => text,
  },
  text: {control: (name, value) => input(name, {value}), read: text => text.replace("\\t", "\t")},
  number: {control: (name, value) => input(name, {value, type: "number", min: "0"}), read: Number},
  flag: {
    control: (name, value) => select(name, [["", "Not set"], ["true", "Yes"], ["false", "No"]], value),
    read: text => text === "true",
  },
  list: {control: lines, read: text => text.split(/\r?\n/)},
  header: {
    control: lines,
    read: text => (["true", "false"].includes(text) ? text === "true" : text.trim().split(/\r?\n/)),
  },
};

/** @type {[string, Kind, string?][]} */
const SETTINGS = [
  ["format", KINDS.format],
  ["encoding", KINDS.text, "Such as WIN1252"],
  ["delimiter", KINDS.text, "One character, or \\t for a tab"],
  ["quote", KINDS.text],
  ["escape", KINDS.text],
  ["comment", KINDS.text, "What a comment line starts with"],
  ["skip_first", KINDS.number, "Lines before the header"],
  ["skip_last", KINDS.number, "Lines after the last record"],
  ["allow_empty", KINDS.flag, "A file may have no records"],
  ["header", KINDS.header, "false, or the names, one to a line"],
  ["null_values", KINDS.list, "One to a line"],
  ["maps", KINDS.list, "Paths whose keys are data, one to a line"],
  ["keep_values", KINDS.flag, "Report a changed value too"],
];

/** @param {unknown} value */
const asText = value =>
  (Array.isArray(value) ? value.join("\n") : String(value ?? "").replace("\t", "\\t"));

/** @param {Record<string, unknown>} [reading] */
export const readingFields = (reading = {}) => div("fields", SETTINGS.map(
  ([name, kind, hint]) => field(label(name), kind.control(name, asText(reading[name])), hint)));

export const foldedReadingFields = () =>
  element("details", "", element("summary", "", "Say how to read the files"), readingFields());

/**
 * The settings that the form has changed, with null for those that it has cleared.
 * @param {Record<string, string>} values
 * @param {Record<string, unknown>} [before]
 */
export const changedReading = (values, before = {}) => Object.fromEntries(SETTINGS
  .filter(([name]) => values[name] !== asText(before[name]))
  .map(([name, kind]) => [name, values[name] === "" ? null : kind.read(values[name])]));
