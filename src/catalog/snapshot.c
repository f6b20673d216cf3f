/* The catalog reader: opening and closing the catalogs at one moment. */
#include "postgres.h"

#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"

#include "catalog/deparse.h"
#include "catalog/snapshot.h"

static DgCatalog *
catalog_at(Snapshot snapshot, DgChangedTest changed)
{
	DgCatalog *catalog = palloc0(sizeof(DgCatalog));

	catalog->snapshot = RegisterSnapshot(snapshot);
	catalog->changed = changed;
	catalog->memory = CurrentMemoryContext;
	return catalog;
}

DgCatalog *
dg_catalog_open(void)
{
	DgCatalog *catalog = catalog_at(GetLatestSnapshot(), NULL);

	/* Deparsing reads the syscaches, which must not be older than the snapshot. */
	AcceptInvalidationMessages();
	return catalog;
}

DgCatalog *
dg_catalog_open_before(DgCatalog *now, CommandId first_command, DgChangedTest changed)
{
	DgCatalog *before;

	PushCopiedSnapshot(now->snapshot);
	before = catalog_at(GetActiveSnapshot(), changed);
	PopActiveSnapshot();
	before->snapshot->curcid = first_command;
	before->present = now;
	now->past = before;
	return before;
}

void
dg_catalog_close(DgCatalog *catalog)
{
	catalog->sweep = NULL;
	dg_catalog_restore_settings(catalog);
	UnregisterSnapshot(catalog->snapshot);
}

void
dg_catalog_fix_settings(DgCatalog *catalog)
{
	if (catalog->settings_level == 0)
		catalog->settings_level = dg_fix_settings();
}

void
dg_catalog_restore_settings(DgCatalog *catalog)
{
	if (catalog->settings_level == 0 || catalog->sweep != NULL)
		return;
	AtEOXact_GUC(true, catalog->settings_level);
	catalog->settings_level = 0;
}
