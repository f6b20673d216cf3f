/* Addresses, and --allow-host. */
#include "program/service/hosts.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "program/service/settings.h"
#include "program/support/bytes.h"

#define HIGHEST_PORT 65535

/* Not all of amazonaws.com, where anyone's machines have names. */
static const char *const default_hosts[] = {
	"s3.*.amazonaws.com:443",
	"*.blob.core.windows.net:443",
	"storage.googleapis.com:443",
	"hooks.slack.com:443",
};

bool
dg_consists_of(const char *text, const char *characters)
{
	return text[0] != '\0' && text[strspn(text, characters)] == '\0';
}

static bool
is_bracketed_address(const char *host)
{
	return host[0] == '[' && strchr(host, ':') != NULL &&
		   strcmp(host + 1 + strspn(host + 1, "0123456789abcdefABCDEF:."), "]") == 0;
}

bool
dg_make_address(const char *host, const char *port, DgAddress *address)
{
	long number = dg_consists_of(port, "0123456789") ? strtol(port, NULL, 10) : 0;

	if (number < 1 || number > HIGHEST_PORT || strlen(host) >= sizeof(address->host) ||
		!(dg_consists_of(host, DG_LETTERS_AND_DIGITS ".-_") || is_bracketed_address(host)))
		return false;
	snprintf(address->host, sizeof(address->host), "%s", host);
	address->port = number;
	return true;
}

CURLU *
dg_parse_url(const char *text, DgAddress *address)
{
	CURLU *url = dg_allocated(curl_url());
	char *host = NULL;
	char *port = NULL;

	if ((strncasecmp(text, "http://", strlen("http://")) != 0 &&
		 strncasecmp(text, "https://", strlen("https://")) != 0) ||
		curl_url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK ||
		curl_url_get(url, CURLUPART_HOST, &host, 0) != CURLUE_OK ||
		curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) != CURLUE_OK ||
		!dg_make_address(host, port, address))
	{
		curl_url_cleanup(url);
		url = NULL;
	}
	curl_free(host);
	curl_free(port);
	return url;
}

/* With slashes for dots, fnmatch keeps a "*" within one label. Brackets are to be no pattern. */
static char *
as_path(const char *host)
{
	char *path = dg_sprintf("%s", host);

	for (char *at = path; (at = strpbrk(at, ".[]")) != NULL; at++)
		*at = *at == '.' ? '/' : '|';
	return path;
}

static bool
matches(const char *entry, const DgAddress *address)
{
	const char *colon = strrchr(entry, ':');
	char *pattern = as_path(entry);
	char *host = as_path(address->host);
	bool has_port = colon != NULL && dg_consists_of(colon + 1, "0123456789");
	bool matched;

	if (has_port)
		pattern[colon - entry] = '\0';
	matched = fnmatch(pattern, host, FNM_PATHNAME | FNM_CASEFOLD) == 0 &&
			  (!has_port || strtol(colon + 1, NULL, 10) == address->port);
	free(host);
	free(pattern);
	return matched;
}

static bool
is_default_host(const DgAddress *address)
{
	for (int i = 0; i < DG_LENGTH_OF(default_hosts); i++)
		if (matches(default_hosts[i], address))
			return true;
	return false;
}

char *
dg_check_allowed(const DgAddress *address)
{
	DgArguments allowed = dg_settings.allowed_hosts;

	if (allowed.count == 0 && is_default_host(address))
		return NULL;
	for (int i = 0; i < allowed.count; i++)
		if (strcmp(allowed.items[i], "default") == 0 ? is_default_host(address)
													 : matches(allowed.items[i], address))
			return NULL;
	return dg_sprintf("%s:%d is not among the program's --allow-host options", address->host,
					  address->port);
}
