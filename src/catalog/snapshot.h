/* The catalogs at one moment, and a relation as they show it. */
#ifndef DG_CATALOG_SNAPSHOT_H
#define DG_CATALOG_SNAPSHOT_H

#include "utils/snapshot.h"

#include "core/shape/shape.h"
#include "server/id_map.h"
#include "server/names.h"

typedef bool (*DgChangedTest)(Oid class_id, Oid object_id);

/* The catalogs at one moment. */
typedef struct DgCatalog
{
	Snapshot snapshot;
	DgChangedTest changed;	   /* set when the moment is past: has this object changed since? */
	struct DgCatalog *present; /* set then too */
	struct DgCatalog *past;	   /* set on the present that a past was opened from */
	bool must_print;		   /* a text that the guard needs and cannot read is an error */
	MemoryContext memory;
	DgIdMap *names;
	DgIdMap *types;
	DgIdMap *attributes;   /* of composite types */
	int settings_level;	   /* nonzero while the settings for deparsing are in force */
	struct DgSweep *sweep; /* rows that were read ahead */

	/* Set in place of the snapshot: another database's rows, with a String for each parse tree. */
	struct DgDescribed *described;
} DgCatalog;

typedef struct DgRelation
{
	Oid oid;
	DgRelationName name;
	Oid schema_oid;
	Oid owner;
	Oid row_type;
	char relkind;
	bool is_temporary;
	bool is_partition;
	bool has_indexes;
	bool is_logged;
	char replica_identity;
	DgRowSecurity row_security;
} DgRelation;

/* The latest state, whatever the isolation level. Shapes read from it outlive dg_catalog_close. */
extern DgCatalog *dg_catalog_open(void);

/* The same state as now, less what this transaction did from first_command on. */
extern DgCatalog *dg_catalog_open_before(DgCatalog *now, CommandId first_command,
										 DgChangedTest changed);
extern void dg_catalog_close(DgCatalog *catalog);

/* Puts in force, and takes away, the settings under which names and constants are printed. */
extern void dg_catalog_fix_settings(DgCatalog *catalog);
extern void dg_catalog_restore_settings(DgCatalog *catalog);

#endif
