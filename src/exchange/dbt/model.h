/* Turns one dbt model's settings and columns into a draft, whichever file it came from. */
#ifndef DG_DBT_MODEL_H
#define DG_DBT_MODEL_H

#include "exchange/dbt/constraints.h"

/* A model, one version of a model, or a source's table: whatever becomes one contract. */
typedef struct DgDbtModel
{
	DgDraft *draft;
	const DgYaml *node;
	const DgYaml *version; /* NULL unless it is an entry of node's "versions" */
	List *columns;		   /* of DgYaml, in the order of the draft's columns */
} DgDbtModel;

/* The mapping that holds a setting, or NULL. "config" comes first, and a version before its model.
 */
extern const DgYaml *dg_dbt_holder(const DgDbtModel *model, const char *key);
extern const char *dg_dbt_setting(const DgDbtModel *model, const char *key);

extern const char *dg_dbt_column_name(const DgYaml *column);

/* Fills in the model's draft, which has its name and its relation already. */
extern void dg_dbt_read_model(const DgDbtModel *model, const DgDbtTargets *targets);

#endif
