/* Watched schemas, and capturing relations into contracts. */
#ifndef DG_WATCHES_H
#define DG_WATCHES_H

#include "store/contracts.h"

/* How the relations of a schema are captured. */
typedef struct DgWatch
{
	const char *org;
	DgMode mode;
	DgRules rules;
	bool is_standing; /* false for a capture of the schema that is made only once */
} DgWatch;

extern void dg_watch_save(const char *schema, DgWatch watch);

/* False if the schema was not watched. */
extern bool dg_watch_remove(const char *org, const char *schema);

/* Every organisation's DgWatch on the schema. */
extern List *dg_watches_on(const char *schema);

/* Is it a name that build tools give a relation only until they swap it in or drop it? */
extern bool dg_is_scratch_name(const char *name);

/*
 * Is it under no contract of the organisation yet, and not a partition, an extension's member or
 * dependent on something temporary?
 */
extern bool dg_wants_capture(DgCatalog *catalog, const char *org, const DgRelation *relation);

extern DgContract *dg_capture_by_watch(DgCatalog *catalog, const DgWatch *watch,
									   const DgRelation *relation, DgRevision revision);

#endif
