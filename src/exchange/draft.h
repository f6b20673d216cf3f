/* A draft is a contract as a file has it. What a contract cannot state is skipped with a NOTICE. */
#ifndef DG_DRAFT_H
#define DG_DRAFT_H

#include "nodes/pg_list.h"

#include "core/shape/shape.h"
#include "server/names.h"

#define DG_DEFAULT_SCHEMA "public"

typedef struct DgDraft
{
	const char *name;
	DgRelationName relation;
	const char *mode; /* NULL leaves it to the store */
	DgShape *shape;
	DgStrings tags;
	const char *vendor;
	const char *expect_every; /* an interval */
	const char *description;
	const char *alias;		 /* a versioned model's bare name, on its latest version */
	bool alias_needs_newest; /* the file cannot tell whether a newer version has the alias */
	bool only_documents;	 /* a model or a source with no enforced contract */
	bool retired;
	bool watched;
	bool is_complete; /* from our own format: a value that it leaves out is cleared */
	int version;	  /* in an export */
} DgDraft;

/* A watched schema, as an export has it. */
typedef struct DgDraftWatch
{
	const char *schema;
	const char *mode;
	DgRules rules;
	DgInclude include;
	DgStrings exclude;
} DgDraftWatch;

/* What a file holds. Only our own format has watches. */
typedef struct DgDraftFile
{
	List *drafts;
	List *watches;
} DgDraftFile;

/* An ErrorContextCallback that names the draft. */
extern void dg_draft_error_context(void *draft);

/* The name as the catalog would hold it. A NULL schema is the default one. */
extern DgRelationName dg_draft_relation(const char *schema, const char *name);

extern bool dg_relation_exists(DgRelationName relation);

/* A draft with no columns, named as drift_capture would name it. */
extern DgDraft *dg_draft_new(DgRelationName relation);

/* A draft with no columns and no relation, for documents. */
extern DgDraft *dg_draft_new_unbound(const char *name);

/* Sets the mode and the rules of a model that dbt or KelpMesh builds. */
extern void dg_draft_as_model(DgDraft *draft, bool is_enforced);

/* Each takes a model's setting, which may be NULL, and gives a NOTICE if it returns false. */
extern bool dg_model_has_relation(const DgDraft *draft, const char *materialized);
extern bool dg_model_is_enabled(const DgDraft *draft, const char *enabled);

/* KelpMesh ignores a "version" that is not a whole number. text may be NULL. */
extern bool dg_is_version_number(const char *text);

/* Orders model versions: as numbers if both are, else as text. */
extern int dg_compare_model_versions(const char *a, const char *b);

/* What a version of a model is built as: "orders_v2". */
extern char *dg_versioned_name(const char *model, const char *version);

/*
 * A draft for one of KelpMesh's versions, each of which is a model of its own. defined_in and
 * latest may be NULL.
 */
extern DgDraft *dg_draft_new_version(const char *schema, const char *name, const char *version,
									 const char *defined_in, const char *latest);

extern void dg_draft_add_tag(DgDraft *draft, const char *tag);

/* The type as a contract stores it. NULL, with a NOTICE, if PostgreSQL does not know it. */
extern const char *dg_draft_known_type(const DgDraft *draft, const char *column, const char *type);

/* type may be NULL. The result is valid until the next column is added. */
extern DgColumn *dg_draft_add_column(DgDraft *draft, const char *name, const char *type);

/* The column of that name, in any letter case if none has it exactly. NULL if there is none. */
extern DgColumn *dg_draft_column(const DgDraft *draft, const char *name);

/* Call once the columns are in. Skips one that is incomplete or on undeclared columns. */
extern void dg_draft_add_constraint(DgDraft *draft, DgConstraint constraint);
extern void dg_draft_skip_constraint(const DgDraft *draft, const char *kind, const char *reason);

/* Appends the draft to the list, unless it has no columns. Raises if its shape is not valid. */
extern List *dg_draft_finish(List *drafts, DgDraft *draft);

/* A copy of the first length bytes, less any of padding's characters at either end. */
extern const char *dg_trimmed(const char *text, size_t length, const char *padding);

extern bool dg_is_template(const char *text);

#endif
