/* Reads dbt's constraints, and finds what its foreign keys refer to. */
#ifndef DG_DBT_CONSTRAINTS_H
#define DG_DBT_CONSTRAINTS_H

#include "core/support/map.h"
#include "exchange/draft.h"
#include "exchange/yaml/tree.h"

/* The drafts that ref() and source() can name in one file, by dg_dbt_target_key. */
typedef DgMap DgDbtTargets;

/* function is "ref", with a model and perhaps a version, or "source", with a source and a table. */
extern char *dg_dbt_target_key(const char *function, const char *first, const char *second);

/* Reads a name as SQL spells it. dbt puts the database first, which is left out. */
extern bool dg_dbt_relation_parse(const char *text, DgRelationName *relation);

/* Adds the holder's constraints to the draft. column is NULL if the holder is the model. */
extern void dg_dbt_read_constraints(DgDraft *draft, const DgYaml *holder, DgColumn *column,
									const DgDbtTargets *targets);

#endif
