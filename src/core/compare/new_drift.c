/* Tells the drift that a transaction made from the drift that it found. */
#include "core/compare/new_drift.h"

#include <string.h>

#include "core/shape/constraint.h"
#include "core/shape/object_match.h"
#include "core/support/map.h"

/* What the earlier comparison found. */
typedef struct Before
{
	DgMap changes;	  /* by dg_change_key */
	DgMap labels[2];  /* label changes by path: added, removed */
	DgMap missing;	  /* paths whose absence violated */
	DgMap mistyped;	  /* paths whose type violated */
	DgMap absent;	  /* paths that were missing, whether or not that violated */
	DgMap added;	  /* paths whose addition violated */
	DgMap broken;	  /* violations by clause_of */
	bool was_missing; /* the whole relation */
} Before;

static bool
is_about_labels(const DgChange *change)
{
	return change->code == DG_LABEL_ADDED || change->code == DG_LABEL_REMOVED;
}

static bool
is_about_type(const DgChange *change)
{
	return change->code == DG_TYPE_CHANGED || change->code == DG_TYPE_WIDENED;
}

static bool
is_part_of_type(const DgChange *change)
{
	return is_about_labels(change) || change->code == DG_LABELS_REORDERED ||
		   change->code == DG_COLLATION_CHANGED || change->domain_check != NULL;
}

/* What a violation breaks, whatever has taken its place. NULL where Before has a map for it. */
static const char *
clause_of(const DgChange *change)
{
	if (change->constraint != NULL || change->object != NULL)
		return dg_format("%p %p", (const void *) change->constraint, (const void *) change->object);
	switch (change->code)
	{
		case DG_SIGNATURE_CHANGED:
		case DG_IDENTITY_DROPPED:
		case DG_VALUE_REFUSED:
		case DG_GENERATION_CHANGED:
		case DG_COLLATION_CHANGED:
		case DG_LABELS_REORDERED:
		case DG_ROW_SECURITY_DROPPED:
		case DG_DEFAULT_CHANGED:
			return dg_format("%d %s", change->code, change->path);
		default:
			return NULL;
	}
}

static Before
index_changes(DgChanges changes)
{
	Before before = {0};

	for (int i = 0; i < changes.count; i++)
	{
		const DgChange *change = &changes.items[i];

		dg_map_put(&before.changes, dg_change_key(change), change);
		before.was_missing |= dg_is_total_loss(change->code);
		if (change->code == DG_COLUMN_REMOVED)
			dg_map_put(&before.absent, change->path, change);
		if (change->violates && clause_of(change) != NULL)
			dg_map_put(&before.broken, clause_of(change), change);
		if (change->code == DG_COLUMN_ADDED && change->violates)
			dg_map_put(&before.added, change->path, change);
		else if (is_about_labels(change))
			dg_map_put(&before.labels[change->code == DG_LABEL_REMOVED], change->path, change);
		else if (change->violates && is_about_type(change))
			dg_map_put(&before.mistyped, change->path, change);
		else if (change->violates &&
				 (change->code == DG_COLUMN_REMOVED || change->code == DG_COLUMN_RENAMED))
			dg_map_put(&before.missing, change->path, change);
	}
	return before;
}

static bool
lay_under_broken_column(const Before *before, const char *path)
{
	for (const char *dot = strchr(path, '.'); dot != NULL; dot = strchr(dot + 1, '.'))
	{
		const char *ancestor = dg_copy(path, (size_t) (dot - path));

		if (dg_map_get(&before->missing, ancestor) || dg_map_get(&before->mistyped, ancestor))
			return true;
	}
	return false;
}

static bool
columns_were_there(const Before *before, DgStrings columns)
{
	for (int i = 0; i < columns.count; i++)
		if (dg_map_get(&before->missing, columns.items[i]) ||
			dg_map_get(&before->absent, columns.items[i]))
			return false;
	return true;
}

/* Something that had changed can still lose another of its options, or be lost altogether. */
static bool
was_broken_already(const Before *before, const DgChange *change)
{
	const char *clause = clause_of(change);
	const DgChange *old = clause ? dg_map_get(&before->broken, clause) : NULL;

	if (old == NULL)
		return false;
	return old->aspects.count == 0 ||
		   (change->aspects.count > 0 &&
			dg_strings_without(change->aspects, old->aspects).count == 0);
}

/* A dump and most loaders create a relation first, and give it these in later statements. */
static bool
is_added_later(const DgChange *change)
{
	if (change->object != NULL)
		return dg_object_kinds[change->object->kind].group != DG_DEFINITION;
	return change->constraint != NULL || change->code == DG_ROW_SECURITY_DROPPED ||
		   change->code == DG_IDENTITY_DROPPED ||
		   (change->code == DG_DEFAULT_CHANGED && change->fails_writers);
}

static bool
clause_held(const Before *before, const DgShape *source, const DgChange *change)
{
	const DgColumn *column = change->source_column;
	bool is_top_level =
		column >= source->columns.items && column < source->columns.items + source->columns.count;

	if (was_broken_already(before, change) || (before->was_missing && is_added_later(change)))
		return false;
	if (change->constraint != NULL)
		return columns_were_there(before, dg_constraint_columns(change->constraint));
	if (change->object != NULL)
		return columns_were_there(before, dg_object_columns(change->object));
	if (change->code == DG_COLUMN_ADDED && dg_map_get(&before->added, change->path))
		return false;
	if (dg_map_get(&before->missing, change->path) ||
		(!is_top_level && lay_under_broken_column(before, change->path)))
		return false;
	return !(is_about_type(change) || is_part_of_type(change)) ||
		   dg_map_get(&before->mistyped, change->path) == NULL;
}

DgChanges
dg_changes_since(const DgShape *source, DgChanges before_changes, DgChanges after)
{
	Before before = index_changes(before_changes);
	DgChanges fresh = {0};

	for (int i = 0; i < after.count; i++)
	{
		DgChange change = after.items[i];
		const DgChange *old_labels =
			is_about_labels(&change)
				? dg_map_get(&before.labels[change.code == DG_LABEL_REMOVED], change.path)
				: NULL;

		if (dg_map_get(&before.changes, dg_change_key(&change)) != NULL)
			continue;
		if (old_labels != NULL)
		{
			dg_change_set_labels(&change, dg_strings_without(change.labels, old_labels->labels));
			if (change.labels.count == 0)
				continue;
		}
		change.newly_violates = change.violates && clause_held(&before, source, &change);
		DG_APPEND(fresh, change);
	}
	return fresh;
}
