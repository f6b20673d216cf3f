// Monitors: the addresses to which partners post files.

import {contractAddress, path} from "../common/address.js";
import {button, icon, link, span} from "../common/dom.js";
import {badge, box, details, emptyState, heading, pagedList, row, select} from "../common/parts.js";
import {when} from "../common/words.js";
import {isAtLeast, labels, pages, send} from "./api.js";
import {
  actionButton, ask, carefulButton, field, finish, input, showOnce, submitButton,
} from "./forms.js";

/**
 * @typedef {{name: string, contract: string, paused: boolean, created_by: string,
 *            created_at: string, last_file_at?: string | null}} Monitor
 */

/** @type {(target: string, body: object, news: string) => Promise<void>} */
async function issueAddress(target, body, news) {
  const {url} = await send("POST", target, body);

  await finish(news);
  showOnce("The monitor's address", "Your partner posts each file to this address. " +
           "Anyone who has it can, so send it as you would a password.", url);
}

/** @param {string[]} contracts */
const askToAdd = contracts => ask("New monitor", [
  field("Contract", select("contract", contracts), "Each file is checked against it."),
  field("Name", input("name"), "The contract's, unless you give one."),
], submitButton("Create monitor"),
({contract, name}) => issueAddress("monitors", {contract, name: name || null}, "Created the monitor."));

/** @param {Monitor} monitor */
function monitorRow({name, contract, paused, created_by, created_at, last_file_at}) {
  const target = path`monitors/${name}`;

  return row(
    icon(paused ? "ignored" : "resolved", paused ? "" : "good"),
    [span("title", name), paused && badge("paused")],
    details(["for ", link(contractAddress(contract), contract)],
            [`made by ${created_by} `, when(created_at)],
            last_file_at && ["last file ", when(last_file_at)]),
    isAtLeast("editor") && [
      actionButton(paused ? "Resume" : "Pause", async () => {
        await send("POST", `${target}/${paused ? "resume" : "pause"}`);
        return paused ? `${name} takes files again.` : `${name} refuses files until it is resumed.`;
      }),
      carefulButton("Rotate", name, "It gets a new address, and the old one stops working at once.",
                    () => issueAddress(`${target}/rotate`, {}, `Rotated ${name}.`)),
    ],
    isAtLeast("admin") && carefulButton(
      "Remove", name, "Its address stops working, and channels that hear only of it go too.",
      () => send("DELETE", target).then(() => finish(`Removed ${name}.`))));
}

export async function monitorsScreen() {
  const {contracts} = await labels();

  return [
    heading("Monitors", "Addresses to which partners post their files.",
            isAtLeast("editor") && contracts.length > 0 &&
              button("New monitor", () => askToAdd(contracts), "primary")),
    box(null, await pagedList(pages("monitors"), monitorRow, emptyState(
      "No monitors yet", "A monitor checks each posted file against a contract, so make that first."))),
  ];
}
