/* Decides what an import may change in a contract that is stored already. */
#include "postgres.h"

#include "core/support/map.h"
#include "exchange/reimport.h"
#include "server/reading_json.h"
#include "server/value.h"

/* The rules that other tools' files decide. Any other rule keeps its stored value. */
static const DgRule file_rules[] = {
	DG_CONSTRAINED_COLUMNS, DG_IGNORE_ADDITIONS, DG_ALLOW_REBUILD, DG_IGNORE_CASE, DG_EXACT_TYPES,
};

static DgRules
merged_rules(DgRules imported, DgRules stored)
{
	for (int i = 0; i < DG_LENGTH(file_rules); i++)
		stored.values[file_rules[i]] = DG_UNSTATED;
	if (imported.values[DG_CONSTRAINED_COLUMNS] == DG_YES)
	{
		imported.values[DG_ALLOW_ADDITIONAL_COLUMNS] = DG_UNSTATED;
		stored.values[DG_ALLOW_ADDITIONAL_COLUMNS] = DG_UNSTATED;
	}
	return dg_rules_merge(imported, stored);
}

/* The maps of a document's shape go with its paths, so the file decides those too. */
static const DgFileReading *
merged_reading(const DgShape *imported, const DgShape *stored)
{
	const DgFileReading *reading = stored->reading;

	if (reading != NULL && dg_shape_is_document(imported))
		reading =
			dg_reading_merge(reading, DatumGetJsonbP(dg_jsonb_from_text("{\"maps\": null}").datum));
	return imported->reading ? dg_reading_merge(reading, (Jsonb *) imported->reading->json)
							 : reading;
}

DgShape *
dg_with_local_settings(const DgShape *imported, const DgShape *stored)
{
	DgShape *shape = dg_shape_copy(imported);
	DgMap old_columns = {0};

	shape->reading = merged_reading(imported, stored);
	shape->rules = merged_rules(imported->rules, stored->rules);

	for (int i = 0; i < stored->columns.count; i++)
		dg_map_put(&old_columns, stored->columns.items[i].name, &stored->columns.items[i]);
	for (int i = 0; i < shape->columns.count; i++)
	{
		DgColumn *column = &shape->columns.items[i];
		const DgColumn *old = dg_map_get(&old_columns, column->name);

		if (old != NULL)
		{
			column->override = old->override;
			column->deprecation = old->deprecation;
		}
	}
	return shape;
}

bool
dg_may_replace(const DgDraft *draft, const DgShape *stored)
{
	/* Every model that was imported has this rule. */
	return !draft->only_documents ||
		   (stored->origin == DG_DECLARED && dg_shape_rule(stored, DG_ALLOW_REBUILD));
}

bool
dg_is_newer_version(const char *name, const char *other)
{
	size_t start = 0;
	long version;
	long other_version;

	/* The two share everything up to the number in which they differ. */
	while (name[start] != '\0' && name[start] == other[start])
		start++;
	while (start > 0 && isdigit((unsigned char) name[start - 1]))
		start--;
	version = strtol(name + start, NULL, 10);
	other_version = strtol(other + start, NULL, 10);
	return version != other_version ? version > other_version : strcmp(name, other) > 0;
}
