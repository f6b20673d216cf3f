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
	DgInclude include;
	DgStrings exclude; /* patterns of names, with * and ? */
	bool is_standing;  /* false for a capture of the schema that is made only once */
} DgWatch;

extern void dg_watch_save(const char *schema, DgWatch watch);

/* False if the schema was not watched. */
extern bool dg_watch_remove(const char *org, const char *schema);

/* Every organisation's DgWatch on the schema. */
extern List *dg_watches_on(const char *schema);

/* In order of name. */
extern DgStrings dg_watched_schemas(const char *org);

/* NULL if the organisation has none there. */
extern DgWatch *dg_watch_on(const char *org, const char *schema);

/* Is it a name that build tools give a relation only until they swap it in or drop it? */
extern bool dg_is_scratch_name(const char *name);

extern bool dg_watch_excludes(const DgWatch *watch, const char *name);

/* The reason of the first version, if a watch captured a relation that was being put aside. */
#define DG_SET_ASIDE "set aside"
extern bool dg_was_set_aside(const DgContract *contract);

extern DgContract *dg_capture_by_watch(DgCatalog *catalog, const DgWatch *watch,
									   const DgRelation *relation, DgRevision revision);

#endif
