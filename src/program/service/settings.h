/* The operator's settings that several of the service's commands share. */
#ifndef DG_PROGRAM_SERVICE_SETTINGS_H
#define DG_PROGRAM_SERVICE_SETTINGS_H

#include <stdatomic.h>
#include <stddef.h>

#include "program/support/command.h"
#include "program/support/watchdog.h"

#define DG_MEGABYTE ((size_t) 1024 * 1024)
#define DG_LARGEST_MEGABYTES 1000

/* Even a busy database answers a trivial statement within this time. */
#define DG_QUICK_ANSWER_SECONDS 5

typedef struct DgSettings
{
	const char *key_file;
	DgArguments allowed_hosts;
	const char *timeout_option;
	const char *max_file_size_option;
	const char *console_url; /* where notifications link to, or NULL */

	/* Filled in by dg_load_settings(). */
	int timeout; /* seconds for which a peer may be silent */
	double database_timeout;
	size_t max_file_size;
} DgSettings;

extern DgSettings dg_settings;

/* Set once the program has been told to stop. */
extern atomic_bool dg_stopping;

/* For DgWaitLimit: gives a wait up as soon as that is so. */
extern bool dg_ends_on_stop(void *unused, double seconds_waited);

/* clang-format off */
#define DG_KEY_OPTION \
	{"key-file", 0, "FILE", "the keys that encrypt credentials", .value = &dg_settings.key_file}
#define DG_NETWORK_OPTIONS \
	{"allow-host", 0, "HOST[:PORT]", "a host that may be contacted; repeat for more", \
	 .values = &dg_settings.allowed_hosts}, \
	{"timeout", 0, "SECONDS", "how long a peer may be silent (30)", \
	 .value = &dg_settings.timeout_option}
#define DG_FILE_SIZE_OPTION \
	{"max-file-size", 0, "MB", "the largest file that is fetched (256)", \
	 .value = &dg_settings.max_file_size_option}
/* clang-format on */

/* Checks the options and prepares the libraries. Call it before any thread starts. */
extern void dg_load_settings(void);

#endif
