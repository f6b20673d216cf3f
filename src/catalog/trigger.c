/* The catalog reader: triggers, except those that enforce keys. */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"

#include "catalog/attribute.h"
#include "catalog/expression.h"
#include "catalog/lookup.h"
#include "catalog/object_names.h"
#include "catalog/relation.h"
#include "catalog/trigger.h"
#include "server/compat.h"

static const struct
{
	int bit;
	const char *word;
} events[] = {
	{TRIGGER_TYPE_INSERT, "insert"},
	{TRIGGER_TYPE_UPDATE, "update"},
	{TRIGGER_TYPE_DELETE, "delete"},
	{TRIGGER_TYPE_TRUNCATE, "truncate"},
};

static const char *
firing(char enabled)
{
	switch (enabled)
	{
		case TRIGGER_DISABLED:
			return "disabled";
		case TRIGGER_FIRES_ON_REPLICA:
			return "replica";
		case TRIGGER_FIRES_ALWAYS:
			return "always";
		default:
			return NULL;
	}
}

static const char *
name_or_null(Datum name)
{
	return name ? pstrdup(NameStr(*DatumGetName(name))) : NULL;
}

static void
add_call(DgReading *reading, DgObject *object, const DgScan *scan, HeapTuple row)
{
	Form_pg_trigger trigger = (Form_pg_trigger) GETSTRUCT(row);
	const char *argument =
		VARDATA_ANY(DatumGetByteaPP(dg_scan_column(scan, row, Anum_pg_trigger_tgargs)));

	dg_object_add(object, DG_P_FUNCTION,
				  dg_catalog_name_of(reading->catalog, ProcedureRelationId, trigger->tgfoid));
	for (int i = 0; i < trigger->tgnargs; i++, argument += strlen(argument) + 1)
		dg_object_add(object, DG_P_ARGUMENTS, pstrdup(argument));
	dg_object_add(object, DG_P_OLD_TABLE,
				  name_or_null(dg_scan_column(scan, row, Anum_pg_trigger_tgoldtable)));
	dg_object_add(object, DG_P_NEW_TABLE,
				  name_or_null(dg_scan_column(scan, row, Anum_pg_trigger_tgnewtable)));
}

static void
add_constraint(DgReading *reading, DgObject *object, Form_pg_trigger trigger)
{
	const DgRelation *from = dg_catalog_relation(reading->catalog, trigger->tgconstrrelid);

	dg_object_set_flag(object, DG_P_CONSTRAINT, true);
	dg_object_add(object, DG_P_FROM, from ? dg_relation_text(from->name) : NULL);
	dg_object_set_flag(object, DG_P_DEFERRABLE, trigger->tgdeferrable);
	dg_object_set_flag(object, DG_P_INITIALLY_DEFERRED, trigger->tginitdeferred);
}

static DgObject
trigger_object(DgReading *reading, const DgScan *scan, HeapTuple row)
{
	Form_pg_trigger trigger = (Form_pg_trigger) GETSTRUCT(row);
	DgObject object = {.kind = DG_TRIGGER};

	dg_object_add(&object, DG_P_NAME, pstrdup(NameStr(trigger->tgname)));
	dg_object_add(&object, DG_P_TIMING,
				  TRIGGER_FOR_BEFORE(trigger->tgtype)  ? "before"
				  : TRIGGER_FOR_AFTER(trigger->tgtype) ? "after"
													   : "instead of");
	for (int i = 0; i < DG_LENGTH(events); i++)
		if (trigger->tgtype & events[i].bit)
			dg_object_add(&object, DG_P_EVENTS, events[i].word);
	object.values[DG_P_COLUMNS] =
		dg_column_names(reading->columns, trigger->tgattr.values, trigger->tgattr.dim1);
	dg_object_set_flag(&object, DG_P_FOR_EACH_ROW, TRIGGER_FOR_ROW(trigger->tgtype));
	dg_object_add(&object, DG_P_PREDICATE,
				  dg_catalog_print(reading, TriggerRelationId, trigger->oid,
								   dg_tree_of(dg_scan_column(scan, row, Anum_pg_trigger_tgqual))));
	dg_object_add(&object, DG_P_FIRING, firing(trigger->tgenabled));
	add_call(reading, &object, scan, row);
	if (OidIsValid(trigger->tgconstraint))
		add_constraint(reading, &object, trigger);
	return object;
}

void
dg_read_triggers(DgReading *reading)
{
	DgScan scan = dg_catalog_scan(reading->catalog, TriggerRelationId, TriggerRelidNameIndexId,
								  Anum_pg_trigger_tgrelid, reading->relation->oid);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		if (!((Form_pg_trigger) GETSTRUCT(row))->tgisinternal)
			DG_APPEND(reading->objects, trigger_object(reading, &scan, row));
}
