// The form that stands in for every screen until there is a login.

import {div, element, icon, paragraph} from "../common/dom.js";
import {send, session} from "./api.js";
import {field, form, input, submitButton} from "./forms.js";

export function loginScreen() {
  const fields = [
    field("Role", input("role", {
      required: true, autofocus: true, autocomplete: "username", autocapitalize: "none",
    })),
    field("Password",
          input("password", {required: true, type: "password", autocomplete: "current-password"})),
  ];

  return div(
    "login", icon("shield"), element("h1", "light", "Log in to driftguard"),
    div("box padded", form(fields, submitButton("Log in"),
                           values => send("POST", "login", values).then(session.redraw))),
    paragraph("muted", "Use your PostgreSQL role and its password."));
}
