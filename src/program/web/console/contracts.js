// The contracts, the frame that a contract's screens share, and its versions.

import {address, contractAddress, eventAddress, path} from "../common/address.js";
import {contractList, contractTitle, relationOf, versionHistory} from "../common/contracts.js";
import {button, element, link} from "../common/dom.js";
import {heading, select, tabBar} from "../common/parts.js";
import {explain} from "../common/words.js";
import {get, isAtLeast, labels, pages, send} from "./api.js";
import {announce, ask, carefulButton, field, finish, submitButton} from "./forms.js";

/** @import {Child} from "../common/dom.js" */
/** @import {WholeContract} from "../common/types.js" */

export async function contractsScreen() {
  const create = () => isAtLeast("editor") &&
    link(address("new-contract/samples"), "New contract", "button primary");

  return [
    heading("Contracts", null, create()),
    await contractList(await labels(), query => pages("contracts", query), create()),
  ];
}

/** @param {string} name */
async function check(name) {
  const {items: [{event_id, summary}]} = await send("POST", path`contracts/${name}/check`);

  await finish(`Checked: ${summary}.`, event_id ? eventAddress(event_id) : undefined);
}

/** @param {string} name */
const askToExport = name => ask(
  `Export ${name}`,
  field("Format", select("format", [["json", "driftguard's JSON"], "dbt", ["odcs", "ODCS"]])),
  submitButton("Download"), async ({format}) => {
    const exported = await get(path`contracts/${name}/export`, {format});
    const href = URL.createObjectURL(new Blob([exported.document]));

    element("a", {href, download: `${name}.${format === "json" ? "json" : "yml"}`}).click();
    URL.revokeObjectURL(href);
  });

/** @type {(name: string, tab: string, draw: (contract: WholeContract) => Promise<Child>) => Promise<Child>} */
export async function contractFrame(name, tab, draw) {
  /** @type {WholeContract} */
  const contract = await get(path`contracts/${name}`);

  /** @type {[string, string][]} */
  const tabs = [
    ["Columns", contractAddress(name)],
    ["Versions", address(path`contracts/${name}/versions`)],
    ["Settings", address(path`contracts/${name}/settings`)],
    ["Events", address("events", {contract: name, status: "all"})],
  ];

  return [
    contractTitle(
      contract,
      relationOf(contract)
        ? button("Check now", () => check(name).catch(error => announce(explain(error))))
        : link(address("compare", {contract: name}), "Check a file", "button"),
      button("Export", () => askToExport(name))),
    tabBar(tab, tabs), await draw(contract),
  ];
}

/** @param {string} name */
export const versionsScreen = name => contractFrame(name, "Versions", contract => versionHistory(
  contract, pages(path`contracts/${name}/versions`),
  async number => (await get(path`contracts/${name}/versions/${number}`)).shape,
  ({version}) => isAtLeast("editor") && version < contract.version && carefulButton(
    "Revert", `to version ${version}`,
    `Version ${version} is copied as version ${contract.version + 1}. No table is changed.`,
    async () => {
      await send("POST", path`contracts/${name}/revert`, {version});
      await finish(`Reverted to version ${version}.`, address(path`contracts/${name}/versions`));
    })));
