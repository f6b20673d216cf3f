/*
 * The catalog reader: relations as shapes.
 *
 * It reads catalog rows under one snapshot and takes no lock on the relations that they describe,
 * so it neither waits for DDL nor holds it up. query.c has the one exception.
 */
#ifndef DG_CATALOG_H
#define DG_CATALOG_H

#include "nodes/bitmapset.h"
#include "nodes/pg_list.h"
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
	MemoryContext memory;
	DgIdMap *names;
	DgIdMap *types;
	DgIdMap *attributes;   /* of composite types */
	int settings_level;	   /* nonzero while the settings for deparsing are in force */
	struct DgSweep *sweep; /* rows that were read ahead */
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

/*
 * Says which relations are about to be read. If they are many, their rows are fetched now, in one
 * pass over each catalog, and search_path and the like stay pinned until dg_catalog_close.
 */
extern void dg_catalog_read_ahead(DgCatalog *catalog, const DgRelationName *names, int count);

/* Any kind of relation, or NULL. */
extern DgRelation *dg_catalog_relation(DgCatalog *catalog, Oid oid);

/* A relation that has a shape, or NULL. */
extern DgRelation *dg_catalog_find(DgCatalog *catalog, DgRelationName name);

/* The schema's relations that have a shape, in order of name. */
extern List *dg_catalog_relations_in(DgCatalog *catalog, Oid schema);

/* Is it a table, a partitioned or foreign table, a view or a materialized view? */
extern bool dg_relation_has_shape(const DgRelation *relation);

extern DgShape *dg_catalog_shape(DgCatalog *catalog, const DgRelation *relation);
extern DgShape *dg_catalog_shape_with(DgCatalog *catalog, const DgRelation *relation,
									  DgInclude include);

/* The same, not to be stored: at a commit, a query that is as it was may be left unreadable. */
extern DgShape *dg_catalog_shape_to_compare(DgCatalog *catalog, const DgRelation *relation,
											DgInclude include);

/* The column with this attribute number, or NULL. */
extern DgColumn *dg_column_numbered(DgColumns columns, int number);

/* A column with no name, holding all that follows from the type. */
extern DgColumn dg_catalog_column_of(DgCatalog *catalog, Oid type);

/* The type's name as shapes spell it. */
extern const char *dg_catalog_type_name(DgCatalog *catalog, Oid type, int32 modifier);

/* Would the relation, or a part of it, go away with a temporary object? */
extern bool dg_catalog_needs_temporary(DgCatalog *catalog, const DgRelation *relation);
extern bool dg_catalog_needs_temporary_with(DgCatalog *catalog, const DgRelation *relation,
											DgInclude include);

/* If not, its DDL cannot have made anything depend on a temporary object. */
extern bool dg_session_has_temporary(void);

/*
 * Would a part that a contract can hold go away with a temporary object now, and not in the past?
 * Any default counts on the columns of needed_defaults, even one that is new.
 */
extern bool dg_catalog_came_to_need_temporary(DgCatalog *now, const DgRelation *relation,
											  DgInclude include, const Bitmapset *skipped_columns,
											  const Bitmapset *needed_defaults);

#endif
