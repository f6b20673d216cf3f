/* Watched schemas, and capturing relations into contracts. */
#include "postgres.h"

#include "common/string.h"
#include "miscadmin.h"

#include "core/support/pattern.h"
#include "server/shape_json.h"
#include "store/audit.h"
#include "store/installation.h"
#include "store/query.h"
#include "store/watches.h"

/* The watch's settings as JSON, or NULL if there is none. */
static const char *
settings_of(const char *org, const char *schema)
{
	DgRows rows =
		dg_query("SELECT (to_jsonb(w) - '{schema_name, org, created_by, created_at}'::text[])::text"
				 " FROM driftguard.watch w WHERE schema_name = $1 AND org = $2",
				 DG_VALUES(dg_text(schema), dg_text(org)));

	return rows.count ? dg_string(dg_cell(rows, 0, 0)) : NULL;
}

void
dg_watch_save(const char *schema, DgWatch watch)
{
	const char *old = settings_of(watch.org, schema);
	DgShape carrier = {.rules = watch.rules};

	if (watch.include != 0 || watch.exclude.count > 0)
		dg_require_updated_store("a watch that includes or excludes");
	dg_query(
		"INSERT INTO driftguard.watch (schema_name, org, mode, rules, created_by)"
		" VALUES ($1, $2, $3, coalesce($4 -> 'rules', '{}'), $5) ON CONFLICT (schema_name, org)"
		" DO UPDATE SET mode = excluded.mode, rules = excluded.rules",
		DG_VALUES(dg_text(schema), dg_text(watch.org), dg_text(dg_mode_names[watch.mode]),
				  dg_jsonb(dg_shape_to_jsonb(&carrier)),
				  dg_text(GetUserNameFromId(GetUserId(), false))));
	if (dg_store_is_updated())
		dg_query("UPDATE driftguard.watch SET exclude = $3, include = $4"
				 " WHERE schema_name = $1 AND org = $2",
				 DG_VALUES(dg_text(schema), dg_text(watch.org), dg_text_array(watch.exclude),
						   dg_text_array(dg_include_names(watch.include))));
	dg_audit(watch.org, "watch", schema, old, settings_of(watch.org, schema));
	dg_note_contract_written();
}

bool
dg_watch_remove(const char *org, const char *schema)
{
	dg_audit(org, "watch", schema, settings_of(org, schema), NULL);
	return dg_query("DELETE FROM driftguard.watch WHERE schema_name = $1 AND org = $2",
					DG_VALUES(dg_text(schema), dg_text(org)))
			   .count > 0;
}

List *
dg_watches_on(const char *schema)
{
	/* Through jsonb, since 0.1.0's table lacks the later columns. */
	DgRows rows = dg_query("SELECT org, mode, rules,"
						   " ARRAY(SELECT jsonb_array_elements_text(to_jsonb(w) -> 'exclude')),"
						   " ARRAY(SELECT jsonb_array_elements_text(to_jsonb(w) -> 'include'))"
						   " FROM driftguard.watch w WHERE schema_name = $1",
						   DG_VALUES(dg_text(schema)));
	List *watches = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		DgWatch *watch = palloc(sizeof(DgWatch));

		watch->is_standing = true;
		watch->org = dg_string(dg_cell(rows, i, 0));
		watch->mode = dg_mode_named(dg_string(dg_cell(rows, i, 1)));
		watch->rules = dg_rules_from_jsonb(DatumGetJsonbP(dg_cell(rows, i, 2).datum));
		watch->exclude =
			dg_strings_from_array(DatumGetArrayTypeP(dg_cell(rows, i, 3).datum), "exclude");
		watch->include = dg_include_named(
			dg_strings_from_array(DatumGetArrayTypeP(dg_cell(rows, i, 4).datum), "include"));
		watches = lappend(watches, watch);
	}
	return watches;
}

DgStrings
dg_watched_schemas(const char *org)
{
	DgRows rows = dg_query("SELECT schema_name FROM driftguard.watch WHERE org = $1 ORDER BY 1",
						   DG_VALUES(dg_text(org)));
	DgStrings schemas = {0};

	for (int i = 0; i < rows.count; i++)
		DG_APPEND(schemas, dg_string(dg_cell(rows, i, 0)));
	return schemas;
}

DgWatch *
dg_watch_on(const char *org, const char *schema)
{
	ListCell *cell;

	foreach(cell, dg_watches_on(schema))
		if (strcmp(((DgWatch *) lfirst(cell))->org, org) == 0)
			return lfirst(cell);
	return NULL;
}

bool
dg_is_scratch_name(const char *name)
{
	return strstr(name, "__dbt_tmp") != NULL || pg_str_endswith(name, "__dbt_backup");
}

bool
dg_watch_excludes(const DgWatch *watch, const char *name)
{
	return dg_matches_any(watch->exclude, name) || (watch->is_standing && dg_is_scratch_name(name));
}

bool
dg_was_set_aside(const DgContract *contract)
{
	return dg_query("SELECT FROM driftguard.version WHERE contract_id = $1 AND version = 1"
					" AND reason = $2",
					DG_VALUES(dg_int8(contract->id), dg_text(DG_SET_ASIDE)))
			   .count > 0;
}

/* Two captures of one schema at once should collide, not give each relation two contracts. */
static const char *
name_for(const DgWatch *watch, DgRelationName relation)
{
	const char *wanted = dg_default_contract_name(relation);
	const char *name = wanted;
	int number = 1;

	while (!watch->is_standing && dg_contract_named(watch->org, name) != NULL)
		name = psprintf("%s_%d", wanted, ++number);
	return name;
}

DgContract *
dg_capture_by_watch(DgCatalog *catalog, const DgWatch *watch, const DgRelation *relation,
					DgRevision revision)
{
	DgContract draft = {
		.org = watch->org,
		.name = name_for(watch, relation->name),
		.relation = relation->name,
		.mode = watch->mode,
		.watched = watch->is_standing,
		.shape = dg_catalog_shape_with(catalog, relation, watch->include),
	};

	draft.shape->rules = watch->rules;
	return dg_contract_create(draft, revision);
}
