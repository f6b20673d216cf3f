/* The kinds of connection: what each takes, and how rclone or libpq is set up for it. */
#ifndef DG_PROGRAM_SERVICE_KINDS_H
#define DG_PROGRAM_SERVICE_KINDS_H

#include "program/service/hosts.h"
#include "program/support/json.h"

/* A place to fetch files from, or a database. */
typedef struct DgRemote
{
	json_object *config;	/* rclone's settings, or libpq's */
	json_object *passwords; /* more of them, which rclone wants obscured */
	DgAddress address;
	const char *domain; /* where rclone may go besides the address, or NULL */
	char *folder;		/* the prefix up to its last slash */
	const char *stem;	/* the rest of the prefix, within the options */
	const char *bucket; /* within the options, or NULL on a file server */
	DgBytes known_hosts;
	bool avoids_tls13; /* unless the server offers nothing else */
	char *advice;	   /* from malloc: the likely cause of any failure, or NULL */
} DgRemote;

typedef struct DgKind
{
	const char *name;

	/* Each list ends with NULL, and a name that ends in "?" is optional. */
	const char *options[11];
	const char *credentials[5];

	char *(*configure)(DgRemote *remote, const json_object *options,
					   const json_object *credentials);

	/* If set, it works around the faults of an rclone version, given as 163 for 1.63. */
	void (*adapt)(DgRemote *remote, int version);
} DgKind;

/* A connection of this kind has relations in place of files, and no contract of its own. */
extern bool dg_is_database_kind(const char *name);

/* NULL if there is no such kind. Positions count from 0. */
extern const DgKind *dg_kind_at(int position);
extern const DgKind *dg_find_kind(const char *name);

/* Is the name in a list such as a kind's? */
extern bool dg_is_listed(const char *const *names, const char *name);

/* Returns an error unless the object has text for each required name of the list, and no other. */
extern char *dg_check_names(const char *what, const char *const *names, const json_object *object);

/* Is one of the path's folders ".."? */
extern bool dg_goes_up(const char *path);

/* Checks everything, and contacts nothing. Free the remote even after an error. */
extern char *dg_make_remote(const DgKind *kind, const json_object *options,
							const json_object *credentials, DgRemote *remote);
extern void dg_free_remote(DgRemote *remote);

#endif
