/* A message of the outbox as Slack shows it. */
#ifndef DG_PROGRAM_SERVICE_SLACK_H
#define DG_PROGRAM_SERVICE_SLACK_H

#include "program/support/json.h"

/* The body for an incoming webhook, from malloc. */
extern char *dg_slack_payload(const json_object *message);

#endif
