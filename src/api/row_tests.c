/* drift_test: runs the columns' tests on a relation's rows. */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/guc.h"

#include "api/arguments.h"
#include "api/json_tests.h"
#include "core/compare/match.h"
#include "core/shape/types.h"
#include "judge/states.h"
#include "observe/statements.h"

PG_FUNCTION_INFO_V1(drift_test);

/* Each takes the value and then the relation. num_nulls does not look inside a composite. */
#define COUNT_NULLS                                                                                \
	"SELECT pg_catalog.count(*) FROM (SELECT %s FROM %s) t (v)"                                    \
	" WHERE pg_catalog.num_nulls(v) OPERATOR(pg_catalog.=) 1"
#define COUNT_REPEATED_VALUES                                                                      \
	"SELECT pg_catalog.count(*) FROM (SELECT FROM (SELECT %s FROM %s) t (v)"                       \
	" WHERE pg_catalog.num_nulls(v) OPERATOR(pg_catalog.=) 0"                                      \
	" GROUP BY v HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1) repeated"

static const char *
value_sql(const DgNode *live)
{
	if (live->parent->column == NULL)
		return dg_quote(live->name);
	return psprintf("(%s).%s", value_sql(live->parent), dg_quote(live->name));
}

static int64
count_failures(const char *test, const char *value, const char *relation)
{
	return dg_count_by(psprintf(strcmp(test, "unique") == 0 ? COUNT_REPEATED_VALUES : COUNT_NULLS,
								value, relation));
}

static bool
is_json(const DgColumn *live)
{
	return strcmp(dg_storage_type(live), "json") == 0 ||
		   strcmp(dg_storage_type(live), "jsonb") == 0;
}

static void
test_columns(FunctionCallInfo fcinfo, const DgShape *contract, const DgNode *parent,
			 const char *relation)
{
	dg_checkpoint();
	for (int i = 0; i < parent->children.count; i++)
	{
		const DgNode *node = parent->children.items[i];
		DgStrings tests = node->column->tests;

		if (node->is_skipped || (node->partner == NULL && node->column->optional))
			continue;
		if (node->partner == NULL && tests.count > 0)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
					errmsg("column \"%s\" of relation %s does not exist", node->path, relation));
		for (int t = 0; t < tests.count; t++)
			dg_return_row(fcinfo,
						  DG_VALUES(dg_text(node->path), dg_text(tests.items[t]),
									dg_int8(count_failures(tests.items[t], value_sql(node->partner),
														   relation))));
		if (node->children.count > 0 && node->partner != NULL && is_json(node->partner->column))
			dg_test_json_paths(fcinfo, contract, node, value_sql(node->partner), relation);
		else
			test_columns(fcinfo, contract, node, relation);
	}
}

/* A view runs its owner's code, which must not get a stronger caller's privileges. */
static Oid
role_to_read(const DgRelation *relation)
{
	if (relation->relkind == RELKIND_VIEW && has_privs_of_role(GetUserId(), relation->owner))
		return relation->owner;
	return GetUserId();
}

static void
test_contract(FunctionCallInfo fcinfo, DgContract *contract)
{
	static const DgRenames no_renames;
	const char *name = dg_relation_text(contract->relation);
	DgRelation *relation;
	DgCatalog *catalog;
	DgNode *root;
	Oid caller;
	int security_context;
	int settings_level;

	dg_require_relation(contract);
	if (contract->relation.is_function)
		dg_fail(DG_INVALID, "contract \"%s\" is on a function, which has no rows to test",
				contract->name);
	relation = dg_lock_relation(contract->relation);
	if (relation == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation %s does not exist", name));
	catalog = dg_catalog_open();
	root = dg_match(dg_contract_shape(contract), dg_catalog_shape(catalog, relation), &no_renames);
	dg_catalog_close(catalog);

	/* An error needs no clean-up: aborting restores the role and the settings. */
	GetUserIdAndSecContext(&caller, &security_context);
	SetUserIdAndSecContext(role_to_read(relation),
						   security_context | SECURITY_RESTRICTED_OPERATION);
	settings_level = NewGUCNestLevel();
	(void) set_config_option("row_security", "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
							 true, 0, false);
	test_columns(fcinfo, dg_contract_shape(contract), root, name);
	AtEOXact_GUC(false, settings_level);
	SetUserIdAndSecContext(caller, security_context);
}

static void
test_contracts(void *call)
{
	ListCell *cell;

	foreach(cell, dg_contracts_argument(call, DG_VIEWER))
		test_contract(call, lfirst(cell));
}

Datum
drift_test(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);
	dg_run_unobserved(test_contracts, fcinfo);
	PG_RETURN_VOID();
}
