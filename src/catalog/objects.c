/* The catalog reader: which reader each name of "include" stands for. */
#include "postgres.h"

#include "catalog/indexes.h"
#include "catalog/objects.h"
#include "catalog/privilege.h"
#include "catalog/replication.h"
#include "catalog/trigger.h"
#include "catalog/view.h"

static const struct
{
	DgGroup group;
	void (*read)(DgReading *reading);
} readers[] = {
	{DG_INDEXES, dg_read_indexes},			{DG_TRIGGERS, dg_read_triggers},
	{DG_POLICIES, dg_read_policies},		{DG_GRANTS, dg_read_grants},
	{DG_REPLICATION, dg_read_replication},	{DG_DEFINITION, dg_read_view},
	{DG_DEFINITION, dg_read_partition_key},
};

static bool
is_readable(const DgObject *object)
{
	for (DgProperty property = 0; property < DG_PROPERTY_COUNT; property++)
		if (dg_strings_contain(object->values[property], DG_UNREADABLE_SQL))
			return false;
	return true;
}

DgObjects
dg_catalog_objects(DgReading *reading, DgInclude include)
{
	DgObjects kept = {0};

	for (int i = 0; include != 0 && i < DG_LENGTH(readers); i++)
		if (include & readers[i].group)
			readers[i].read(reading);

	/* Stored, an unreadable text would match any other. Left out, the next check reports it. */
	for (int i = 0; i < reading->objects.count; i++)
		if (reading->is_for_comparing || is_readable(&reading->objects.items[i]))
			DG_APPEND(kept, reading->objects.items[i]);
	return dg_objects_sorted(kept);
}
