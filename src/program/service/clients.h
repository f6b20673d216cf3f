/*
 * The HTTP clients that are connected.
 *
 * libmicrohttpd closes only a silent connection. These functions also drop a client that sends its
 * headers a byte at a time, and the one that has waited longest when places run short.
 */
#ifndef DG_PROGRAM_SERVICE_CLIENTS_H
#define DG_PROGRAM_SERVICE_CLIENTS_H

#include <microhttpd.h>
#include <stdbool.h>

#define DG_MAX_CLIENTS 1024

/* For MHD_OPTION_NOTIFY_CONNECTION. */
extern void dg_track_client(void *unused, struct MHD_Connection *connection, void **context,
							enum MHD_ConnectionNotificationCode code);

/* A client is busy from its request's headers until its reply, and is then left alone. */
extern void dg_set_client_busy(struct MHD_Connection *connection, bool is_busy);
extern bool dg_has_busy_clients(void);

/* Call every second. */
extern void dg_drop_slow_clients(void);

/* Reads what a refused client still sends. Closing sooner would lose the reply in a reset. */
extern void dg_linger(struct MHD_Connection *connection);

/*
 * For DgWaitLimit, with a pointer to the client's socket. A client that only ends its own sending
 * looks the same as one that has left, so each gets a second.
 */
extern bool dg_client_is_gone(void *socket, double seconds_waited);

extern int dg_client_socket(struct MHD_Connection *connection);

#endif
