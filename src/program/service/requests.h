/* Answers HTTP requests: POST /api/webhook/{token} and GET /healthz. */
#ifndef DG_PROGRAM_SERVICE_REQUESTS_H
#define DG_PROGRAM_SERVICE_REQUESTS_H

#include <microhttpd.h>
#include <stdbool.h>

typedef struct DgWebhookSettings
{
	size_t max_size;
	long per_minute;
	bool uses_tls;
} DgWebhookSettings;

/* libmicrohttpd's callbacks, for a thread per connection. Their argument is the settings. */
extern enum MHD_Result dg_handle_request(void *settings, struct MHD_Connection *connection,
										 const char *path, const char *method, const char *version,
										 const char *bytes, size_t *length, void **state);
extern void dg_end_request(void *settings, struct MHD_Connection *connection, void **state,
						   enum MHD_RequestTerminationCode code);

#endif
