/* Addresses that members choose, and the operator's list of those that may be contacted. */
#ifndef DG_PROGRAM_SERVICE_HOSTS_H
#define DG_PROGRAM_SERVICE_HOSTS_H

#include <curl/curl.h>
#include <stdbool.h>

#define DG_LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

typedef struct DgAddress
{
	char host[256]; /* an IPv6 address is in brackets */
	int port;
} DgAddress;

/* True if the text is not empty, and has no other characters. */
extern bool dg_consists_of(const char *text, const char *characters);

/* False unless the two are a host's name or address and a port's number. */
extern bool dg_make_address(const char *host, const char *port, DgAddress *address);

/* NULL unless it is an http or https URL. Use the result, so that no other parser gets a say. */
extern CURLU *dg_parse_url(const char *text, DgAddress *address);

/* Returns an error unless --allow-host has the address. */
extern char *dg_check_allowed(const DgAddress *address);

#endif
