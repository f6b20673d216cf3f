/* An HTTP or HTTPS server, with a thread for each client. */
#ifndef DG_PROGRAM_SERVICE_LISTENER_H
#define DG_PROGRAM_SERVICE_LISTENER_H

#include <microhttpd.h>

typedef struct DgListener
{
	const char *option;	  /* the one that gave the address, for messages */
	const char *address;  /* HOST:PORT */
	const char *greeting; /* what the log says before the URL */

	/* PEM files for HTTPS, or both NULL. */
	const char *certificate_file;
	const char *key_file;

	/* They must call dg_set_client_busy(), at a request's start and at its end. */
	MHD_AccessHandlerCallback handle;
	MHD_RequestCompletedCallback end;
	void *argument;

	/* Private. */
	struct MHD_Daemon *daemon;
} DgListener;

/* Failure is fatal. */
extern void dg_start_listener(DgListener *listener);

/* Call once dg_stopping is set. Requests under way get until the timeout. */
extern void dg_stop_listener(DgListener *listener);

#endif
