// Connections to buckets, servers and other databases, and what they found there.

import {address, contractAddress, eventAddress, path} from "../common/address.js";
import {connectionRow} from "../common/connection.js";
import {button, div, element, fill, icon, link, paragraph, span} from "../common/dom.js";
import {badge, box, details, emptyState, heading, pagedList, row, select} from "../common/parts.js";
import {count, digits, label, when} from "../common/words.js";
import {everything, get, isAtLeast, labels, pages, send} from "./api.js";
import {actionButton, ask, carefulButton, field, finish, input, submitButton} from "./forms.js";

/** @import {Connection} from "../common/types.js" */

/** @typedef {{name: string, required: boolean}} Setting */
/** @typedef {{kind: string, is_database: boolean, options: Setting[], credentials: Setting[]}} Kind */
/**
 * @typedef {{name: string, size: number, taken_at: string, event_id: number | null,
 *            error: string | null}} TakenFile
 */
/**
 * @typedef {{relation: string, contract: string | null, missing: boolean,
 *            changed_at: string}} RemoteRelation
 */

/** @type {Record<string, string>} */
const HINTS = {
  host_key: "All the lines that ssh-keyscan prints",
  tls: "explicit or implicit. Without it, the password is sent unencrypted",
  sslmode: "disable, prefer, require, verify-ca or verify-full",
  schema: "With commas between them. By default, all",
  exclude: "Such as tmp_*, *_old",
  include: "Such as indexes, triggers",
  mode: "track, which is the default, or warn",
  rules: 'Such as {"allow_rebuild": true}',
};

/** @type {(setting: Setting, isSecret: boolean) => HTMLElement} */
const settingField = ({name, required}, isSecret) => field(
  label(name) + (required ? "" : " (optional)"),
  ["private_key", "host_key", "ca_certificate"].includes(name)
    ? element("textarea", {name, required, rows: 2, spellcheck: false})
    : input(name, isSecret ? {required, type: "password", autocomplete: "new-password"} : {required}),
  HINTS[name]);

/** @param {Partial<Connection>} connection */
const pollingFields = ({contract, file_pattern = "", poll_interval_minutes}) => div(
  "fields",
  contract !== null &&
    field("File pattern", input("file_pattern", {value: file_pattern, placeholder: "*"})),
  field("Minutes between polls",
        input("minutes", {type: "number", min: "1", value: String(poll_interval_minutes ?? 60)})));

/** @param {Record<string, string>} values */
const pollingOf = values =>
  ({file_pattern: values.file_pattern || null, poll_interval_minutes: values.minutes || null});

/** @type {(settings: Setting[], values: Record<string, string>) => object} */
const stated = (settings, values) => Object.fromEntries(
  settings.filter(({name}) => values[name]).map(({name}) => [name, values[name]]));

/** @type {(allKinds: Kind[], contracts: string[]) => void} */
function askToAdd(allKinds, contracts) {
  const kinds = allKinds.filter(({is_database}) => is_database || contracts.length > 0);
  const contract = div("");
  const polling = div("");
  const chooser = select("kind", kinds.map(({kind}) => kind));
  const settings = div("fields");
  const chosen = () => kinds[chooser.selectedIndex];
  const drawSettings = () => {
    const {is_database, options, credentials} = chosen();

    fill(contract, !is_database && field("Contract", select("contract", contracts)));
    fill(settings, options.map(setting => settingField(setting, false)),
         credentials.map(setting => settingField(setting, setting.name !== "username")));
    fill(polling, pollingFields(is_database ? {contract: null} : {}));
  };

  chooser.onchange = drawSettings;
  drawSettings();
  ask("New connection", [
    field("Name", input("name", {required: true})),
    div("fields", field("Kind", chooser), contract), settings, polling,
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

      if (connection.contract === null) return `${name} works: it has ${count(listed, "relation")}.`;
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
      "Remove", name, connection.contract === null
        ? "Its credentials go. Its contracts and events stay."
        : "Its credentials and its list of files go. Its events stay.",
      () => send("DELETE", target).then(() => finish(`Removed ${name}.`, address("connections")))),
  ];
}

export async function connectionsScreen() {
  const [{contracts}, kinds] = await Promise.all([labels(), get("connection-kinds")]);

  /** @param {Connection} item */
  const draw = item => connectionRow(
    item, link(address(path`connections/${item.name}`), item.name, "title"));

  return [
    heading("Connections", "Buckets and servers that are polled for new files, and databases for changes.",
            isAtLeast("editor") &&
              button("New connection", () => askToAdd(kinds.items, contracts), "primary")),
    box(null, await pagedList(pages("connections"), draw, emptyState(
      "No connections yet", "One to a bucket or a server checks each file against a contract, so make that first."))),
  ];
}

/** @param {TakenFile} file */
const fileRow = ({name, size, taken_at, event_id, error}) => row(
  icon("file"), name,
  [details(count(size, "byte"), when(taken_at)), error && paragraph("trouble", error)],
  event_id ? link(eventAddress(event_id), `Event #${event_id}`) : !error && badge("no drift", "good"));

/** @param {RemoteRelation} item */
const relationRow = ({relation, contract, missing, changed_at}) => row(
  icon("table"),
  [contract ? link(contractAddress(contract), relation, "title") : relation, missing && badge("missing")],
  details(!contract && "no contract", ["changed ", when(changed_at)]));

/** @param {Connection} connection */
const findings = async ({name, contract}) => (contract === null
  ? box("Relations", await pagedList(pages(path`connections/${name}/relations`), relationRow, emptyState(
    "No relations yet", "They will be listed after a poll.")))
  : box("Files", await pagedList(pages(path`connections/${name}/files`), fileRow, emptyState(
    "No files yet", "Those that match the pattern will be listed after a poll."))));

/** @param {string} name */
export async function connectionScreen(name) {
  /** @type {(Connection & {options: Record<string, string>})[]} */
  const connections = await everything("connections");
  const connection = connections.find(item => item.name === name);

  if (!connection) throw new Error(`connection "${name}" does not exist`);
  const place = Object.entries(connection.options).filter(([key]) => key !== "ca_certificate")
    .map(([key, value]) => `${label(key)}: ${value}`);

  return [
    heading(name, place.join(" · "), actionsOn(connection)),
    div("stack",
        box(null, element("ul", "rows", connectionRow(connection, span("title", "Health")))),
        await findings(connection)),
  ];
}
