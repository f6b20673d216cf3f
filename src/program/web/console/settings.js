// A contract's mode, labels, rules and reading. Each form sends only what was changed.

import {address, path} from "../common/address.js";
import {div, element, paragraph} from "../common/dom.js";
import {box, row, select} from "../common/parts.js";
import {label} from "../common/words.js";
import {isAtLeast, send} from "./api.js";
import {contractFrame} from "./contracts.js";
import {carefulButton, choice, field, finish, form, input, submitButton} from "./forms.js";
import {changedReading, readingFields} from "./reading.js";

/** @import {Child} from "../common/dom.js" */
/** @import {WholeContract} from "../common/types.js" */

const MODES = [
  ["enforce", "Refuses DDL that would break the contract."],
  ["warn", "Lets such DDL commit, with a warning and an event."],
  ["track", "Takes each change as the next version."],
  ["off", "Only checks look at the relation."],
];

/** @type {[string, string, ("relation" | "files")?][]} */
const RULES = [
  ["allow_additional_columns", "A new column needs no review."],
  ["constrained_columns", "A new column violates."],
  ["ignore_additions", "New columns are not reported."],
  ["ignore_absent_optional", "A missing optional column is not reported."],
  ["treat_renames_as_breaking", "A rename counts as a removal and an addition."],
  ["allow_widening", "A wider type does not violate."],
  ["ignore_case", "Names match in any letter case."],
  ["accept_compatible", "DDL that does not violate becomes the next version.", "relation"],
  ["protect_writers", "A change that can fail a working INSERT violates.", "relation"],
  ["allow_rebuild", "A view or a foreign key may be dropped and made again.", "relation"],
  ["allow_drop", "The relation may be dropped and made again.", "relation"],
  ["check_values", "Each value must load into the contract's type."],
  ["strict_layout", "Another format, order or delimiter violates.", "files"],
];

/** @type {(current: string, canEnforce: boolean, whyNot?: string) => HTMLElement} */
export const modeChoices = (current, canEnforce, whyNot = "Only its owner can choose this.") => element(
  "fieldset", "choices columns", element("legend", "", "Mode"), MODES.map(([mode, effect]) => {
    const disabled = mode === "enforce" && !canEnforce && current !== mode;

    return choice({type: "radio", name: "mode", value: mode, checked: mode === current, disabled},
                  label(mode), disabled ? whyNot : effect);
  }));

/** @type {(now: Record<string, unknown>, before: Record<string, unknown>) => Record<string, unknown>} */
const changed = (now, before) =>
  Object.fromEntries(Object.entries(now).filter(([name, value]) => value !== before[name]));

/**
 * @param {string} title
 * @param {string} contract
 * @param {Child} fields
 * @param {(values: Record<string, string>) => object} changesOf
 */
const section = (title, contract, fields, changesOf) => box(title, div("padded", form(
  element("fieldset", {className: "form", disabled: !isAtLeast("editor")}, fields),
  isAtLeast("editor") && submitButton(`Save ${title.toLowerCase()}`, ""),
  async values => {
    await send("PATCH", path`contracts/${contract}`, changesOf(values));
    await finish(`Saved the ${title.toLowerCase()}.`);
  })));

/** @param {WholeContract} contract */
function details(contract) {
  const before = {
    mode: contract.mode, tags: contract.tags.join(", "), vendor: contract.vendor ?? "",
    description: contract.description ?? "", expect_every: contract.expect_every ?? "",
  };

  return section("Details", contract.name, [
    contract.relation && modeChoices(contract.mode, contract.can_enforce ?? true),
    contract.remote_relation && modeChoices(contract.mode, false, "It is in another database."),
    field("Description", input("description", {value: before.description})),
    div("fields",
        field("Vendor", input("vendor", {value: before.vendor})),
        field("Tags", input("tags", {value: before.tags}), "With commas between them"),
        field("Expect a file every", input("expect_every", {value: before.expect_every}),
              "Such as 1 day. A late file is an event")),
  ], values => {
    const changes = changed(values, before);

    if ("tags" in changes) changes.tags = values.tags.split(",").map(tag => tag.trim()).filter(Boolean);
    if (changes.expect_every === "") changes.expect_every = "0";
    return changes;
  });
}

/** @param {WholeContract} contract */
function rules({name, relation, remote_relation, shape}) {
  const offered = RULES.filter(([, , only]) => only !== (relation ?? remote_relation ? "files" : "relation"));

  /** @type {Record<string, unknown>} */
  const before = {
    ...Object.fromEntries(RULES.map(([rule]) => [rule, rule === "treat_renames_as_breaking"])),
    type_match: shape.origin === "relation" ? "exact" : "family", allow_unused: false, ...shape.rules,
  };

  return section("Rules", name, [
    div("choices columns", offered.map(([rule, effect]) => choice(
      {type: "checkbox", name: rule, checked: before[rule] === true}, label(rule), effect))),
    div("fields",
        field("Types match", select("type_match", [["exact", "Exactly"], ["family", "By family"]],
                                    String(before.type_match))),
        relation && field("Allow unused", input("allow_unused", {value: String(before.allow_unused || "")}),
                          "Such as 30 days: a column unused for that long may go")),
  ], values => ({rules: changed({
    ...Object.fromEntries(offered.map(([rule]) => [rule, rule in values])),
    type_match: values.type_match,
    allow_unused: relation ? values.allow_unused || false : before.allow_unused,
  }, before)}));
}

/** @param {string} name */
const removal = name => box(null, element("ul", "rows", row(
  null, element("strong", "", "Remove this contract"),
  paragraph("details", "Its events stay in the inbox."),
  carefulButton("Remove", name,
                "Its versions, monitors, connections and channels go with it, and nothing guards " +
                "its relation any more. This cannot be undone.", async () => {
    await send("DELETE", path`contracts/${name}`);
    await finish(`Removed ${name}.`, address("contracts"));
  }))));

/** @param {string} name */
export const settingsScreen = name => contractFrame(name, "Settings", async contract => div(
  "stack narrow", details(contract), rules(contract),
  section("Reading", name, readingFields(contract.shape.reading),
          values => ({reading: changedReading(values, contract.shape.reading)})),
  isAtLeast("admin") && removal(name)));
