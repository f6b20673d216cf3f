// Connections to buckets and servers, and the files that they took.

import {address, eventAddress, path} from "../common/address.js";
import {connectionRow} from "../common/connection.js";
import {button, div, element, fill, icon, link, paragraph, span} from "../common/dom.js";
import {badge, box, details, emptyState, heading, pagedList, row, select} from "../common/parts.js";
import {count, digits, label, when} from "../common/words.js";
import {everything, get, isAtLeast, labels, pages, send} from "./api.js";
import {actionButton, ask, carefulButton, field, finish, input, submitButton} from "./forms.js";

/** @import {Connection} from "../common/types.js" */

/** @typedef {{name: string, required: boolean}} Setting */
/** @typedef {{kind: string, options: Setting[], credentials: Setting[]}} Kind */
/**
 * @typedef {{name: string, size: number, taken_at: string, event_id: number | null,
 *            error: string | null}} TakenFile
 */

/** @type {(setting: Setting, isSecret: boolean) => HTMLElement} */
const settingField = ({name, required}, isSecret) => field(
  label(name) + (required ? "" : " (optional)"),
  name === "private_key" || name === "host_key"
    ? element("textarea", {name, required, rows: 2, spellcheck: false})
    : input(name, isSecret ? {required, type: "password", autocomplete: "new-password"} : {required}));

/** @param {Partial<Connection>} connection */
const pollingFields = ({file_pattern = "", poll_interval_minutes}) => div(
  "fields",
  field("File pattern", input("file_pattern", {value: file_pattern, placeholder: "*"})),
  field("Minutes between polls",
        input("minutes", {type: "number", min: "1", value: String(poll_interval_minutes ?? 60)})));

/** @param {Record<string, string>} values */
const pollingOf = values =>
  ({file_pattern: values.file_pattern || null, poll_interval_minutes: values.minutes || null});

/** @type {(settings: Setting[], values: Record<string, string>) => object} */
const stated = (settings, values) => Object.fromEntries(
  settings.filter(({name}) => values[name]).map(({name}) => [name, values[name]]));

/** @type {(kinds: Kind[], contracts: string[]) => void} */
function askToAdd(kinds, contracts) {
  const chooser = select("kind", kinds.map(({kind}) => kind));
  const settings = div("fields");
  const chosen = () => kinds[chooser.selectedIndex];
  const drawSettings = () => fill(
    settings, chosen().options.map(setting => settingField(setting, false)),
    chosen().credentials.map(setting => settingField(setting, setting.name !== "username")));

  chooser.onchange = drawSettings;
  ask("New connection", [
    field("Name", input("name", {required: true})),
    div("fields", field("Kind", chooser), field("Contract", select("contract", contracts))),
    drawSettings(), pollingFields({}),
    paragraph("muted", "Credentials are stored encrypted, and are never shown again."),
  ], submitButton("Add connection"), async values => {
    await send("POST", "connections", {
      name: values.name, kind: values.kind, contract: values.contract, ...pollingOf(values),
      options: stated(chosen().options, values), credentials: stated(chosen().credentials, values),
    });
    await finish(`Added ${values.name}.`, address(path`connections/${values.name}`));
  });
}

/** @param {Connection} connection */
function actionsOn(connection) {
  const {name, paused} = connection;
  const target = path`connections/${name}`;

  return isAtLeast("editor") && [
    actionButton("Test", async () => {
      const {listed, matched} = await send("POST", `${target}/test`);

      return `${name} works: it lists ${count(listed, "file")}, and the pattern matches ${digits(matched)}.`;
    }),
    !paused && actionButton(
      "Poll now", () => send("POST", `${target}/poll`).then(() => `${name} is being polled.`)),
    actionButton(paused ? "Resume" : "Pause", () => send("PATCH", target, {paused: !paused})
      .then(() => `${paused ? "Resumed" : "Paused"} ${name}.`)),
    button("Edit", () => ask(
      `Connection ${name}`, pollingFields(connection), submitButton("Save"),
      values => send("PATCH", target, pollingOf(values)).then(() => finish("Saved."))), "small"),
    isAtLeast("admin") && carefulButton(
      "Remove", name, "Its credentials and its list of files go. Its events stay.",
      () => send("DELETE", target).then(() => finish(`Removed ${name}.`, address("connections")))),
  ];
}

export async function connectionsScreen() {
  const [{contracts}, kinds] = await Promise.all([labels(), get("connection-kinds")]);

  /** @param {Connection} item */
  const draw = item => connectionRow(
    item, link(address(path`connections/${item.name}`), item.name, "title"));

  return [
    heading("Connections", "Buckets and servers that are polled for new files.",
            isAtLeast("editor") && contracts.length > 0 &&
              button("New connection", () => askToAdd(kinds.items, contracts), "primary")),
    box(null, await pagedList(pages("connections"), draw, emptyState(
      "No connections yet", "A connection checks each new file against a contract, so make that first."))),
  ];
}

/** @param {TakenFile} file */
const fileRow = ({name, size, taken_at, event_id, error}) => row(
  icon("file"), name,
  [details(count(size, "byte"), when(taken_at)), error && paragraph("trouble", error)],
  event_id ? link(eventAddress(event_id), `Event #${event_id}`) : !error && badge("no drift", "good"));

/** @param {string} name */
export async function connectionScreen(name) {
  /** @type {(Connection & {options: Record<string, string>})[]} */
  const connections = await everything("connections");
  const connection = connections.find(item => item.name === name);

  if (!connection) throw new Error(`connection "${name}" does not exist`);
  const place = Object.entries(connection.options).map(([key, value]) => `${label(key)}: ${value}`);

  return [
    heading(name, place.join(" · "), actionsOn(connection)),
    div("stack",
        box(null, element("ul", "rows", connectionRow(connection, span("title", "Health")))),
        box("Files", await pagedList(pages(path`connections/${name}/files`), fileRow, emptyState(
          "No files yet", "Those that match the pattern will be listed after a poll.")))),
  ];
}
