/* The partners' listener: POST /api/webhook/{token} and GET /healthz. */
#ifndef DG_PROGRAM_SERVICE_REQUESTS_H
#define DG_PROGRAM_SERVICE_REQUESTS_H

#include "program/service/http.h"

/* Set before the listener starts. */
typedef struct DgWebhookSettings
{
	size_t max_size;
	long per_minute;
} DgWebhookSettings;

extern DgWebhookSettings dg_webhooks;
extern const DgSite dg_webhook_site;

#endif
