/* What the parts of the dbt reader share. */
#ifndef DG_DBT_H
#define DG_DBT_H

#include "core/support/map.h"
#include "exchange/exchange.h"
#include "exchange/yaml/tree.h"

/* A model, one version of a model, or a source's table: whatever becomes one contract. */
typedef struct DgDbtModel
{
	DgDraft *draft;
	const DgYaml *node;
	const DgYaml *version; /* NULL unless it is an entry of node's "versions" */
	List *columns;		   /* of DgYaml, in the order of the draft's columns */
} DgDbtModel;

/* The drafts that ref() and source() can name in one file, by dg_dbt_target_key. */
typedef DgMap DgDbtTargets;

/* function is "ref", with a model and perhaps a version, or "source", with a source and a table. */
extern char *dg_dbt_target_key(const char *function, const char *first, const char *second);

/* Adds the constraints of the model and of its columns to its draft. */
extern void dg_dbt_read_constraints(const DgDbtModel *model, const DgDbtTargets *targets);

/* Adds the holder's tests to the column or, if that is NULL, to the column that each one names. */
extern void dg_dbt_read_tests(const DgDraft *draft, const DgYaml *holder, DgColumn *column);

/* The text with DG_JINJA_BRACE read as a brace. NULL gives NULL. */
extern const char *dg_dbt_unescape(const char *text);

/* Does the text hold Jinja that only dbt can expand? */
extern bool dg_dbt_is_template(const char *text);

#endif
