/* Sending a message to a channel. */
#ifndef DG_PROGRAM_SERVICE_DELIVERIES_H
#define DG_PROGRAM_SERVICE_DELIVERIES_H

#include "program/support/json.h"

#define DG_SECRET_PREFIX "whsec_"

/* Gives a webhook that has no secret a new one, and then returns true. */
extern bool dg_add_missing_secret(const char *kind, json_object *credentials);

/* Returns an error unless the credentials suit a channel of the kind. It contacts nothing. */
extern char *dg_check_channel(const char *kind, const json_object *credentials);

/* Sends what service_claim_message() returned, and records through the pool how that went. */
extern void dg_deliver(const PGresult *claim);

/* Sends a test message to a row of service_sealed(). Returns an error, or NULL. */
extern char *dg_deliver_test(const PGresult *row);

#endif
