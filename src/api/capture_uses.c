/* drift_capture_uses: a consumer's contracts, from the columns that it really used. */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "api/arguments.h"
#include "api/define.h"
#include "core/shape/subset.h"
#include "core/support/map.h"
#include "observe/lookup.h"
#include "observe/observer.h"
#include "observe/renames.h"

PG_FUNCTION_INFO_V1(drift_capture_uses);

typedef struct Consumer
{
	const char *org;
	const char *role;
	const char *application; /* NULL for all of the role's */
	DgMode mode;
} Consumer;

/* What the consumer needs of one relation. */
typedef struct Need
{
	DgRelationName relation;
	const char *relation_text;
	DgStrings columns;
	bool inserts;
} Need;

/* Any application may be among the merged ones, and a contract that lacks a column guards less. */
static bool
is_by(const DgUse *use, const Consumer *consumer)
{
	return strcmp(use->role, consumer->role) == 0 &&
		   (consumer->application == NULL || strcmp(use->application, consumer->application) == 0 ||
			strcmp(use->application, DG_OTHER_NAMES) == 0);
}

static int
compare_needs(const ListCell *a, const ListCell *b)
{
	return strcmp(((Need *) lfirst(a))->relation_text, ((Need *) lfirst(b))->relation_text);
}

static List *
needs_of(const Consumer *consumer)
{
	DgMap by_relation = {0};
	List *needs = NIL;
	ListCell *cell;

	foreach(cell, dg_current_uses())
	{
		const DgUse *use = lfirst(cell);
		const char *relation = dg_relation_text(use->relation);
		Need *need = dg_map_get(&by_relation, relation);

		if (!is_by(use, consumer) || !dg_use_name_exists(use))
			continue;
		if (need == NULL)
		{
			need = palloc(sizeof(Need));
			*need = (Need){.relation = use->relation, .relation_text = relation};
			dg_map_put(&by_relation, relation, need);
			needs = lappend(needs, need);
		}
		if (use->column[0] != '\0')
			DG_APPEND(need->columns, use->column);
		need->inserts |= use->access == DG_INSERT;
	}
	list_sort(needs, compare_needs);
	return needs;
}

static DgShape *
shape_needed(const Need *need)
{
	DgCatalog *catalog = dg_catalog_open();
	const DgRelation *relation = dg_catalog_find(catalog, need->relation);
	DgShape *shape = NULL;

	if (relation != NULL &&
		pg_class_aclcheck(relation->oid, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
		shape = dg_shape_subset(dg_catalog_shape(catalog, relation), need->columns);
	dg_catalog_close(catalog);
	return shape;
}

/* Returns the contract's name, or NULL. A contract from an earlier call keeps its rules. */
static const char *
capture(const Consumer *consumer, const Need *need)
{
	DgDefinition definition = {
		.name = psprintf("%s%s%s:%s", consumer->role, consumer->application ? "/" : "",
						 consumer->application ? consumer->application : "",
						 dg_default_contract_name(need->relation)),
		.relation = need->relation,
		.mode = consumer->mode,
		.has_mode = true,
		.shape = shape_needed(need),
		.reason = "uses",
	};
	DgContract *earlier = dg_contract_named(consumer->org, definition.name);
	DgRules rules = {.values = {[DG_IGNORE_ADDITIONS] = DG_YES}};

	if (definition.shape == NULL)
	{
		if (dg_may_see_uses(consumer->org, need->relation))
			ereport(NOTICE, errmsg("relation %s was not captured", need->relation_text),
					errdetail("Binding a contract to a relation takes SELECT on it."));
		return NULL;
	}
	if (need->inserts)
		rules.values[DG_PROTECT_WRITERS] = DG_YES;
	definition.shape->rules =
		earlier ? dg_rules_merge(rules, dg_contract_shape(earlier)->rules) : rules;
	return dg_define(definition)->name;
}

Datum
drift_capture_uses(PG_FUNCTION_ARGS)
{
	Consumer consumer = {.org = dg_require(DG_EDITOR), .application = dg_optional_text(fcinfo, 1)};
	MemoryContext each =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard capture", ALLOCSET_DEFAULT_SIZES);
	ListCell *cell;

	consumer.role = GetUserNameFromId(DatumGetObjectId(dg_required(fcinfo, 0, "role")), false);
	consumer.mode = dg_mode_named(dg_required_text(fcinfo, 2, "mode"));
	dg_require_observing();
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	foreach(cell, needs_of(&consumer))
	{
		MemoryContext caller = MemoryContextSwitchTo(each);
		const char *name = capture(&consumer, lfirst(cell));

		if (name != NULL)
			dg_return_row(fcinfo, DG_VALUES(dg_text(name)));
		MemoryContextSwitchTo(caller);
		MemoryContextReset(each);
	}
	PG_RETURN_VOID();
}
