// The console: its frame, and which screen is at which address.

import {address, here, noteInAddress} from "../common/address.js";
import {button, div, element, fill, find, icon, link, span} from "../common/dom.js";
import {emptyState, select} from "../common/parts.js";
import {drawScreen, drawTabs} from "../common/router.js";
import {explain} from "../common/words.js";
import {ApiError, get, isAtLeast, send, session} from "./api.js";
import {channelsScreen} from "./channels.js";
import {columnsScreen} from "./columns.js";
import {compareScreen} from "./compare.js";
import {connectionScreen, connectionsScreen} from "./connections.js";
import {contractsScreen, versionsScreen} from "./contracts.js";
import {eventScreen} from "./event.js";
import {announce} from "./forms.js";
import {inboxScreen} from "./inbox.js";
import {loginScreen} from "./login.js";
import {monitorsScreen} from "./monitors.js";
import {newContractScreen} from "./new_contract.js";
import {membersScreen, tokensScreen, usageScreen} from "./organisation.js";
import {settingsScreen} from "./settings.js";
import {statusScreen} from "./status.js";

/** @import {Route} from "../common/router.js" */
/** @import {Me} from "./api.js" */

/** @type {Route[]} */
const ROUTES = [
  ["", "Inbox", inboxScreen],
  ["events", "Inbox", inboxScreen],
  ["events/*", "Inbox", eventScreen],
  ["contracts", "Contracts", contractsScreen],
  ["new-contract/*", "Contracts", newContractScreen],
  ["contracts/*", "Contracts", columnsScreen],
  ["contracts/*/versions", "Contracts", versionsScreen],
  ["contracts/*/settings", "Contracts", settingsScreen],
  ["compare", "Compare", compareScreen],
  ["monitors", "Monitors", monitorsScreen],
  ["connections", "Connections", connectionsScreen],
  ["connections/*", "Connections", connectionScreen],
  ["channels", "Channels", channelsScreen],
  ["members", "Members", membersScreen],
  ["usage", "Usage", usageScreen],
  ["tokens", "Tokens", tokensScreen],
  ["status", "Status", statusScreen],
];

const ADMINS_TABS = ["Members", "Usage"];

/** @param {Me} me */
function drawFrame(me) {
  const org = here().query.org ?? me.org;
  const orgs = Object.assign(select("org", Object.keys(me.levels).sort(), org), {
    ariaLabel: "Organisation",
    className: "small",
    onchange: () => location.assign(address("events", {org: orgs.value})),
  });
  const logOut = () => send("DELETE", "login")
    .then(() => location.reload(), error => announce(explain(error)));

  fill(find(".top"),
       div("", button("Skip to the content", () => find("main").focus(), "unseen"),
           link(address("events"), [icon("shield"), "driftguard"], "brand"),
           span("muted", me.database), orgs.length > 1 && orgs),
       div("", span("muted", element("strong", "", me.role), me.levels[org] && `, ${me.levels[org]}`),
           button("Log out", logOut, "small")));
  drawTabs(ROUTES
    .filter(([pattern, tab]) => /^\w+$/.test(pattern) &&
                                (isAtLeast("admin") || !ADMINS_TABS.includes(tab)))
    .map(([pattern, tab]) => [tab, pattern]));
}

/** @param {() => import("../common/dom.js").Child} screen */
const drawOnly = screen => drawScreen([[here().path, "", screen]]);

/** @param {Me} me */
const outsiderScreen = me => [
  element("h1", "unseen", "No access"),
  emptyState("You have no level in this organisation",
             `An admin of "${here().query.org ?? me.org}" can give ${me.role} one, under Members.`),
];

// Levels can change at any time, so each screen starts by asking for them.
async function draw() {
  find("main").ariaBusy = "true";
  try {
    session.me = await get("me", {org: ""});
  } catch (error) {
    session.me = null;
    find("header").hidden = true;
    if (!(error instanceof ApiError && error.status === 401))
      return drawOnly(() => [element("h1", "unseen", "Error"), emptyState(
        "The console cannot be reached", explain(error), button("Try again", draw))]);
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    return drawOnly(loginScreen);
  }
  const me = /** @type {Me} */ (session.me);

  if (!here().query.org && !isAtLeast("viewer")) noteInAddress({org: Object.keys(me.levels)[0]});
  drawFrame(me);
  find("header").hidden = false;
  return isAtLeast("viewer") || here().path === "tokens"
    ? drawScreen(ROUTES) : drawOnly(() => outsiderScreen(me));
}

session.redraw = draw;
addEventListener("hashchange", () => {
  // A form that outlived its screen would be sent to the new screen's organisation.
  for (const dialog of document.querySelectorAll("dialog"))
    if (dialog.querySelector("form")) dialog.close();
  draw();
});
draw();
