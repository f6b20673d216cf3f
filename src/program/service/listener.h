/* An HTTP or HTTPS server, with a thread for each client. */
#ifndef DG_PROGRAM_SERVICE_LISTENER_H
#define DG_PROGRAM_SERVICE_LISTENER_H

#include "program/service/http.h"

typedef struct DgListener
{
	const char *option;	  /* the one that gave the address, for messages */
	const char *address;  /* HOST:PORT */
	const char *greeting; /* what the log says before the URL */

	/* PEM files for HTTPS, or both NULL. */
	const char *certificate_file;
	const char *key_file;

	const DgSite *site;
	char *url; /* set once it has started */

	/* Private. */
	struct MHD_Daemon *daemon;
} DgListener;

/* Failure is fatal. */
extern void dg_start_listener(DgListener *listener);

/* Call once dg_stopping is set. Requests under way get until the timeout. */
extern void dg_stop_listener(DgListener *listener);

#endif
