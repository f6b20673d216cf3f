/* Starts and stops libmicrohttpd. */
#include "program/service/listener.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program/service/clients.h"
#include "program/service/settings.h"
#include "program/support/file.h"

#define THREAD_STACK_BYTES DG_MEGABYTE
#define DRAIN_MICROSECONDS 20000

/* GnuTLS's defaults, without the versions before 1.2. */
#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

static struct addrinfo *
resolve(const DgListener *listener)
{
	const char *text = listener->address;
	char *port_name = dg_sprintf("the port of %s", listener->option);
	const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
	const char *colon = strrchr(text, ':');
	bool has_brackets = text[0] == '[';
	struct addrinfo *address;
	char *host;
	int error;

	if (colon == NULL || colon - text <= 2 * has_brackets)
		dg_fatal("%s must be HOST:PORT, such as 127.0.0.1:8080 or [::]:8080", listener->option);
	(void) dg_option_number(port_name, colon + 1, 0, UINT16_MAX);
	host = dg_sprintf("%.*s", (int) (colon - text) - 2 * has_brackets, text + has_brackets);
	if ((error = getaddrinfo(host, colon + 1, &hints, &address)) != 0)
		dg_fatal("cannot listen on %s: %s", text, gai_strerror(error));
	free(host);
	free(port_name);
	return address;
}

/* Not left to libmicrohttpd, which tells why it failed only in a log that would also show paths. */
static int
open_socket(const DgListener *listener, char port[NI_MAXSERV])
{
	struct addrinfo *address = resolve(listener);
	int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (descriptor < 0 ||
		setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
		bind(descriptor, address->ai_addr, address->ai_addrlen) != 0 ||
		listen(descriptor, SOMAXCONN) != 0 ||
		getsockname(descriptor, address->ai_addr, &address->ai_addrlen) != 0 ||
		getnameinfo(address->ai_addr, address->ai_addrlen, NULL, 0, port, NI_MAXSERV,
					NI_NUMERICSERV) != 0)
		dg_fatal("cannot listen on %s: %s", listener->address, strerror(errno));
	freeaddrinfo(address);
	return descriptor;
}

static size_t
unescape(void *site, struct MHD_Connection *connection, char *text)
{
	return ((const DgSite *) site)->keeps_escapes ? strlen(text) : MHD_http_unescape(text);
}

void
dg_start_listener(DgListener *listener)
{
	char port[NI_MAXSERV];
	int descriptor = open_socket(listener, port);
	bool uses_tls = listener->certificate_file != NULL;
	DgBytes certificate = {0};
	DgBytes key = {0};
	struct MHD_OptionItem tls[4] = {{MHD_OPTION_END, 0, NULL}};

	if (uses_tls)
	{
		certificate = dg_read_text_file(listener->certificate_file);
		key = dg_read_text_file(listener->key_file);
		tls[0] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_CERT, 0, certificate.data};
		tls[1] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_KEY, 0, key.data};
		tls[2] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES};
	}
	/* clang-format off */
	listener->daemon = MHD_start_daemon(
		MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
			(uses_tls ? MHD_USE_TLS : 0),
		0, NULL, NULL, dg_handle_request, (void *) listener->site,
		MHD_OPTION_LISTEN_SOCKET, descriptor,
		MHD_OPTION_NOTIFY_COMPLETED, dg_end_request, listener->site,
		MHD_OPTION_UNESCAPE_CALLBACK, unescape, listener->site,
		MHD_OPTION_NOTIFY_CONNECTION, dg_track_client, NULL,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned int) DG_MAX_CLIENTS,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned int) dg_settings.timeout,
		MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES,
		MHD_OPTION_ARRAY, tls,
		MHD_OPTION_END);
	/* clang-format on */
	if (listener->daemon == NULL)
		dg_fatal(uses_tls ? "cannot serve HTTPS: --tls-cert and --tls-key must be a PEM "
							"certificate and its key, without a passphrase"
						  : "cannot start the HTTP server");
	listener->url = dg_sprintf("%s://%.*s:%s", uses_tls ? "https" : "http",
							   (int) (strrchr(listener->address, ':') - listener->address),
							   listener->address, port);
	dg_log("%s %s", listener->greeting, listener->url);
	dg_bytes_free(&certificate);
	dg_bytes_free(&key);
}

/* Stopping the daemon shuts the clients' sockets down, which ends their statements too. */
void
dg_stop_listener(DgListener *listener)
{
	static double deadline; /* one for all listeners */
	int descriptor = MHD_quiesce_daemon(listener->daemon);

	if (deadline == 0)
		deadline = dg_now() + dg_settings.timeout;
	shutdown(descriptor, SHUT_RDWR);
	while (dg_has_busy_clients() && dg_now() < deadline)
		usleep(DRAIN_MICROSECONDS);
	MHD_stop_daemon(listener->daemon);
	close(descriptor);
}
