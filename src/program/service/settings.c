/* The operator's settings. */
#include "program/service/settings.h"

#include <curl/curl.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>

#include "program/support/message.h"

#define LONGEST_TIMEOUT 3600

DgSettings dg_settings = {.timeout_option = "30", .max_file_size_option = "256"};
atomic_bool dg_stopping;

void
dg_load_settings(void)
{
	dg_settings.timeout =
		dg_option_number("--timeout", dg_settings.timeout_option, 1, LONGEST_TIMEOUT);
	dg_settings.max_file_size =
		DG_MEGABYTE * dg_option_number("--max-file-size", dg_settings.max_file_size_option, 1,
									   DG_LARGEST_MEGABYTES);
	dg_settings.database_timeout = fmax(dg_settings.timeout, DG_QUICK_ANSWER_SECONDS);
	if (dg_settings.key_file == NULL)
		dg_settings.key_file = getenv("DRIFTGUARD_KEY_FILE");

	/* In a file pattern, "?" is to match a character and not a byte. */
	setlocale(LC_CTYPE, "C.UTF-8");
	signal(SIGPIPE, SIG_IGN);
	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		dg_fatal("cannot start libcurl");
}

bool
dg_ends_on_stop(void *unused, double seconds_waited)
{
	return dg_stopping;
}
