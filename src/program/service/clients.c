/* Connected clients. */
#include "program/service/clients.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "program/service/settings.h"
#include "program/support/message.h"

/* Fewer than the limit, since a dropped client takes a moment to leave. */
#define CROWD (DG_MAX_CLIENTS / 2)
#define HALF_CLOSE_SECONDS 1
#define LINGER_SILENCE_MILLISECONDS 2000

typedef struct Client
{
	TAILQ_ENTRY(Client) link;
	int socket;
	double waiting_since;
	bool is_waiting;
	bool is_busy;
} Client;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, Client) waiting = TAILQ_HEAD_INITIALIZER(waiting); /* longest first */
static int waiting_count;
static int busy_count;

static void
set_state(Client *client, bool is_waiting, bool is_busy)
{
	if (client->is_waiting)
		TAILQ_REMOVE(&waiting, client, link);
	if (is_waiting)
		TAILQ_INSERT_TAIL(&waiting, client, link);
	waiting_count += is_waiting - client->is_waiting;
	busy_count += is_busy - client->is_busy;
	client->is_waiting = is_waiting;
	client->is_busy = is_busy;
	client->waiting_since = dg_now();
}

/* The socket is still open, as libmicrohttpd reports a closed connection before it closes that. */
static void
drop(Client *client)
{
	shutdown(client->socket, SHUT_RDWR);
	set_state(client, false, false);
}

int
dg_client_socket(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool
dg_client_is_gone(void *socket, double seconds_waited)
{
	struct pollfd source = {.fd = *(int *) socket, .events = POLLRDHUP};

	return seconds_waited > HALF_CLOSE_SECONDS && poll(&source, 1, 0) > 0;
}

void
dg_track_client(void *unused, struct MHD_Connection *connection, void **context,
				enum MHD_ConnectionNotificationCode code)
{
	Client *client = *context;

	pthread_mutex_lock(&lock);
	if (code == MHD_CONNECTION_NOTIFY_STARTED)
	{
		if (waiting_count >= CROWD)
			drop(TAILQ_FIRST(&waiting));
		*context = client = dg_allocated(calloc(1, sizeof(*client)));
		client->socket = dg_client_socket(connection);
		set_state(client, true, false);
	}
	else
	{
		set_state(client, false, false);
		free(client);
	}
	pthread_mutex_unlock(&lock);
}

void
dg_set_client_busy(struct MHD_Connection *connection, bool is_busy)
{
	Client *client =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;

	pthread_mutex_lock(&lock);
	set_state(client, !is_busy, is_busy);
	pthread_mutex_unlock(&lock);
}

bool
dg_has_busy_clients(void)
{
	bool any;

	pthread_mutex_lock(&lock);
	any = busy_count > 0;
	pthread_mutex_unlock(&lock);
	return any;
}

void
dg_drop_slow_clients(void)
{
	double overdue = dg_now() - dg_settings.timeout;

	pthread_mutex_lock(&lock);
	while (!TAILQ_EMPTY(&waiting) && TAILQ_FIRST(&waiting)->waiting_since < overdue)
		drop(TAILQ_FIRST(&waiting));
	pthread_mutex_unlock(&lock);
}

void
dg_linger(struct MHD_Connection *connection)
{
	struct pollfd source = {.fd = dg_client_socket(connection), .events = POLLIN};
	double deadline = dg_now() + dg_settings.timeout;
	char block[32768];

	shutdown(source.fd, SHUT_WR);
	while (dg_now() < deadline && !dg_stopping &&
		   poll(&source, 1, LINGER_SILENCE_MILLISECONDS) > 0 &&
		   recv(source.fd, block, sizeof(block), 0) > 0)
		continue;
}
