/* Contracts as files: turns text into drafts and back. Nothing here reads or writes the store. */
#ifndef DG_EXCHANGE_H
#define DG_EXCHANGE_H

#include "nodes/pg_list.h"

#include "core/shape/shape.h"
#include "server/names.h"

/* A contract outside the store. */
typedef struct DgDraft
{
	const char *name;
	DgRelationName relation;
	const char *mode; /* NULL leaves it to the store */
	DgShape *shape;
	DgStrings tags;
	const char *vendor;
	const char *description;
	const char *alias;		 /* a versioned model's bare name, on its latest version */
	bool alias_needs_newest; /* the file cannot tell whether a newer version has the alias */
	bool only_documents;	 /* a model or a source with no enforced contract */
	bool retired;
	bool is_complete; /* from our own format: what it leaves out is empty, and not unknown */
	int version;	  /* in an export */
} DgDraft;

/* Lists of DgDraft. schema is NULL if the caller named none. What is skipped gets a NOTICE. */
extern List *dg_read_contracts(const char *text, const char *schema);
extern List *dg_read_model(const char *name, const char *sql, const char *schema);

/* Raises on an unknown format. */
extern char *dg_write_contracts(List *drafts, const char *format);

/* An ErrorContextCallback that names the draft. */
extern void dg_draft_error_context(void *draft);

/* The imported shape, with the stored one's severities and the rules that its file cannot state. */
extern DgShape *dg_with_local_settings(const DgShape *imported, const DgShape *stored);

/* False if a table's mere documentation would undo a contract that was made some other way. */
extern bool dg_may_replace(const DgDraft *draft, const DgShape *stored);

/* Of two contracts named like "orders_v2", is the first the later version? */
extern bool dg_is_newer_version(const char *name, const char *other);

#endif
