// Members, usage and quotas, and the role's own API tokens.

import {path} from "../common/address.js";
import {button, div, element, link, span} from "../common/dom.js";
import {badge, box, details, emptyState, heading, pagedList, row, select} from "../common/parts.js";
import {count, digits, label, when} from "../common/words.js";
import {get, pages, send, session} from "./api.js";
import {
  ask, carefulButton, choice, field, finish, form, input, showOnce, submitButton,
} from "./forms.js";

/** @typedef {{role: string, level: string}} Member */
/** @typedef {{name: string, role: string, created_at: string, expires_at: string | null}} Token */
/**
 * @typedef {{month: string, contracts: number, documents: number, contract_quota: number | null,
 *            document_quota: number | null}} Usage
 */

const LEVELS = [
  ["viewer", "Sees contracts and events, and runs checks."],
  ["editor", "Also changes contracts, reviews events and adds monitors."],
  ["admin", "Also removes things, rejects and reopens events, and manages members."],
];

const months = new Intl.DateTimeFormat("en", {month: "long", year: "numeric", timeZone: "UTC"});

/** @param {Member} member */
const askForLevel = ({role, level}) => ask(role ? `Level of ${role}` : "Add a member", [
  field("Role", input("role", {required: true, value: role, readOnly: Boolean(role)}),
        "A PostgreSQL role. The members of a group role get its level."),
  element("fieldset", {className: "choices", ariaLabel: "Level"}, LEVELS.map(([value, effect]) =>
    choice({type: "radio", name: "level", value, checked: value === level}, label(value), effect))),
], submitButton("Save"), async values => {
  await send("PUT", path`members/${values.role}`, {level: values.level});
  await finish(`${values.role} now has the level ${values.level}.`);
});

/** @param {Member} member */
const memberRow = member => row(
  null, [span("title", member.role), badge(member.level)], null,
  button("Change", () => askForLevel(member), "small"),
  carefulButton("Remove", member.role, "It loses this level at once, in open logins too. The role stays.",
                () => send("DELETE", path`members/${member.role}`)
                  .then(() => finish(`Removed ${member.role}.`))));

export const membersScreen = async () => [
  heading("Members", "Superusers are admins everywhere, and the database's owner in \"default\".",
          button("Add a member", () => askForLevel({role: "", level: "viewer"}), "primary")),
  box(null, await pagedList(pages("members"), memberRow, emptyState(
    "No members yet", "Give a role a level, and it can log in here with its password."))),
];

/** @type {(used: number, quota: number | null, noun: string) => HTMLElement} */
const gauge = (used, quota, noun) => span(
  "line", quota === null ? count(used, noun) : [
    `${digits(used)} of ${count(quota, noun)}`,
    element("meter", {max: quota, high: 0.8 * quota, optimum: 0, value: used, ariaLabel: `${noun}s`}),
  ]);

/** @param {Usage} usage */
const usageRow = usage => row(
  null, span("title", months.format(new Date(usage.month))),
  div("fields muted", gauge(usage.contracts, usage.contract_quota, "contract"),
      gauge(usage.documents, usage.document_quota, "file")));

export async function usageScreen() {
  /** @type {{items: Usage[]}} */
  const {items: [now]} = await get("usage", {limit: 1});

  /** @type {(name: string, quota: number | null) => HTMLElement} */
  const quotaInput = (name, quota) =>
    input(name, {type: "number", min: "0", value: String(quota ?? ""), placeholder: "No limit"});

  return [heading("Usage", "Contracts held, and files taken in, in each month of UTC."), div(
    "stack narrow",
    box("Quotas", div("padded", form(
      div("fields", field("Contracts", quotaInput("contracts", now.contract_quota)),
          field("Files a month", quotaInput("documents", now.document_quota))),
      submitButton("Save quotas", ""), async ({contracts, documents}) => {
        await send("PUT", "quota", {contracts: contracts || null, documents: documents || null});
        await finish("Saved.");
      }))),
    box("Months", await pagedList(pages("usage"), usageRow, null)))];
}

const askForToken = () => ask("New token", [
  field("Name", input("name", {required: true}), "What it is for, such as prometheus."),
  field("Expires", select("expires", [
    ["30 days", "In 30 days"], ["90 days", "In 90 days"], ["1 year", "In a year"], ["", "Never"],
  ])),
], submitButton("Create token"), async ({name, expires}) => {
  const {token} = await send("POST", "tokens", {name, expires: expires || null});

  await finish(`Created ${name}.`);
  showOnce("Your new token", "Send it in the header \"Authorization: Bearer\".", token);
});

/** @param {Token} token */
function tokenRow({name, role, created_at, expires_at}) {
  const hasExpired = expires_at !== null && Date.parse(expires_at) < Date.now();

  return row(
    null, [span("title", name), hasExpired && badge("expired", "major")],
    details(role !== session.me?.role && `of ${role}`, ["made ", when(created_at)],
            expires_at ? [hasExpired ? "expired " : "expires ", when(expires_at)] : "never expires"),
    carefulButton("Revoke", name, "Whatever uses it is refused from now on.",
                  () => send("DELETE", path`tokens/${name}`, undefined, {role})
                    .then(() => finish(`Revoked ${name}.`))));
}

export const tokensScreen = async () => [
  heading("API tokens", ["A token acts as your role in ", link("api/v1/openapi.json", "the API"),
                         " and at /metrics."], button("New token", askForToken, "primary")),
  box(null, await pagedList(pages("tokens"), tokenRow, emptyState(
    "No tokens yet", "Make one for a script, or for Prometheus."))),
];
