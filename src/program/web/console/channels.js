// Channels: where notifications go.

import {contractAddress, path} from "../common/address.js";
import {button, div, icon, link, paragraph, span} from "../common/dom.js";
import {badge, box, details, emptyState, heading, pagedList, row, select} from "../common/parts.js";
import {count, when} from "../common/words.js";
import {everything, isAtLeast, labels, pages, send} from "./api.js";
import {
  actionButton, ask, carefulButton, field, finish, input, showOnce, submitButton,
} from "./forms.js";

/**
 * @typedef {object} Channel
 * @property {string} name
 * @property {string} kind
 * @property {string | null} contract
 * @property {string | null} monitor
 * @property {string} min_severity
 * @property {number} queued
 * @property {string | null} last_error
 * @property {string | null} last_sent_at
 */

const SEVERITIES = {trivial: "all drift", minor: "minor and major drift", major: "only major drift"};

/** @param {string} current */
const severityField = current =>
  field("Hears of", select("min_severity", Object.entries(SEVERITIES), current));

/** @type {(contracts: string[], monitors: string[]) => void} */
const askToAdd = (contracts, monitors) => ask("New channel", [
  div("fields", field("Name", input("name", {required: true})),
      field("Kind", select("kind", [["slack", "Slack"], ["webhook", "Webhook"]]))),
  field("URL", input("url", {type: "url", required: true}),
        "It is stored encrypted. Its host must be one that the service may contact."),
  severityField("trivial"),
  div("fields", field("Contract", select("contract", [["", "Any"], ...contracts])),
      field("Monitor", select("monitor", [["", "Any"], ...monitors]))),
], submitButton("Add channel"), async ({url, contract, monitor, ...values}) => {
  const {secret} = await send("POST", "channels", {
    ...values, contract: contract || null, monitor: monitor || null, credentials: {url},
  });

  await finish(`Added ${values.name}.`);
  if (secret) showOnce("The signing secret", "The receiver checks each message with it.", secret);
});

/** @param {Channel} channel */
function channelRow({name, kind, contract, monitor, min_severity, queued, last_error, last_sent_at}) {
  const target = path`channels/${name}`;

  return row(
    icon(last_error ? "warning" : "resolved", last_error ? "major" : "good"),
    [span("title", name), badge(kind), queued > 0 && badge(`${count(queued, "message")} waiting`, "minor")],
    [details(new Map(Object.entries(SEVERITIES)).get(min_severity),
             contract && ["of ", link(contractAddress(contract), contract)],
             monitor && `from monitor ${monitor}`,
             last_sent_at ? ["last sent ", when(last_sent_at)] : "nothing sent yet"),
     last_error && paragraph("trouble", last_error)],
    isAtLeast("editor") && [
      actionButton("Test", () => send("POST", `${target}/test`).then(() => `Sent a test to ${name}.`)),
      button("Edit", () => ask(
        `Channel ${name}`, severityField(min_severity), submitButton("Save"),
        values => send("PATCH", target, values).then(() => finish("Saved."))), "small"),
    ],
    isAtLeast("admin") && carefulButton(
      "Remove", name, "Messages that are waiting will not be sent.",
      () => send("DELETE", target).then(() => finish(`Removed ${name}.`))));
}

export async function channelsScreen() {
  const [{contracts}, monitors] = await Promise.all([labels(), everything("monitors")]);

  return [
    heading("Channels", "Slack channels and webhooks that hear of drift.",
            isAtLeast("editor") && button(
              "New channel", () => askToAdd(contracts, monitors.map(({name}) => name)), "primary")),
    box(null, await pagedList(pages("channels"), channelRow, emptyState(
      "No channels yet", "Without one, nobody is told of drift until they look at the inbox."))),
  ];
}
