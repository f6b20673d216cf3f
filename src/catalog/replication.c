/* The catalog reader: a table's replica identity, and the publications that carry it. */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_publication.h"
#include "catalog/pg_publication_namespace.h"
#include "catalog/pg_publication_rel.h"

#include "catalog/attribute.h"
#include "catalog/expression.h"
#include "catalog/lookup.h"
#include "catalog/relation.h"
#include "catalog/replication.h"

static DgStrings
identity_columns(DgReading *reading)
{
	DgScan scan = dg_catalog_scan(reading->catalog, IndexRelationId, IndexIndrelidIndexId,
								  Anum_pg_index_indrelid, reading->relation->oid);
	DgStrings columns = {0};
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_index index = (Form_pg_index) GETSTRUCT(row);

		if (index->indisreplident)
			columns = dg_column_names(reading->columns, index->indkey.values, index->indnkeyatts);
	}
	return columns;
}

/* Once its index is dropped, a table has no identity, though pg_class still says "index". */
static void
read_identity(DgReading *reading)
{
	char identity = reading->relation->replica_identity;
	DgObject object = {.kind = DG_REPLICA_IDENTITY};

	if (identity == REPLICA_IDENTITY_INDEX)
		object.values[DG_P_COLUMNS] = identity_columns(reading);
	dg_object_add(&object, DG_P_IDENTITY,
				  identity == REPLICA_IDENTITY_DEFAULT	  ? "default"
				  : identity == REPLICA_IDENTITY_FULL	  ? "full"
				  : object.values[DG_P_COLUMNS].count > 0 ? "index"
														  : "nothing");
	DG_APPEND(reading->objects, object);
}

/* The table, and the partitioned tables above it. */
static List *
with_ancestors(DgCatalog *catalog, const DgRelation *relation)
{
	List *relations = list_make1((DgRelation *) relation);

	while (relation->is_partition)
	{
		Form_pg_inherits link =
			dg_scan_first(dg_catalog_scan(catalog, InheritsRelationId, InheritsRelidSeqnoIndexId,
										  Anum_pg_inherits_inhrelid, relation->oid));

		if (link == NULL || (relation = dg_catalog_relation(catalog, link->inhparent)) == NULL)
			break;
		relations = lappend(relations, (DgRelation *) relation);
	}
	return relations;
}

/* The publications that carry the table through a schema or an ancestor. */
static List *
indirect_publications(DgCatalog *catalog, const DgRelation *relation)
{
	List *publications = NIL;
	ListCell *cell;

	foreach(cell, with_ancestors(catalog, relation))
	{
		const DgRelation *carried = lfirst(cell);
		DgScan scan = dg_catalog_scan(catalog, PublicationNamespaceRelationId,
									  PublicationNamespacePnnspidPnpubidIndexId,
									  Anum_pg_publication_namespace_pnnspid, carried->schema_oid);
		HeapTuple row;

		while ((row = dg_scan_next(&scan)) != NULL)
			publications = lappend_oid(publications,
									   ((Form_pg_publication_namespace) GETSTRUCT(row))->pnpubid);
		if (carried == relation)
			continue;
		scan =
			dg_catalog_scan(catalog, PublicationRelRelationId, PublicationRelPrrelidPrpubidIndexId,
							Anum_pg_publication_rel_prrelid, carried->oid);
		while ((row = dg_scan_next(&scan)) != NULL)
			publications =
				lappend_oid(publications, ((Form_pg_publication_rel) GETSTRUCT(row))->prpubid);
	}
	return publications;
}

static DgObject
publication_object(Form_pg_publication publication)
{
	DgObject object = {.kind = DG_PUBLICATION};

	dg_object_add(&object, DG_P_NAME, pstrdup(NameStr(publication->pubname)));
	dg_object_add(&object, DG_P_PUBLISH, publication->pubinsert ? "insert" : NULL);
	dg_object_add(&object, DG_P_PUBLISH, publication->pubupdate ? "update" : NULL);
	dg_object_add(&object, DG_P_PUBLISH, publication->pubdelete ? "delete" : NULL);
	dg_object_add(&object, DG_P_PUBLISH, publication->pubtruncate ? "truncate" : NULL);
	return object;
}

/* Returns the publications' OIDs. */
static List *
read_own_entries(DgReading *reading)
{
	DgScan scan = dg_catalog_scan(reading->catalog, PublicationRelRelationId,
								  PublicationRelPrrelidPrpubidIndexId,
								  Anum_pg_publication_rel_prrelid, reading->relation->oid);
	List *publications = NIL;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_publication_rel entry = (Form_pg_publication_rel) GETSTRUCT(row);
		Datum columns = dg_scan_column(&scan, row, Anum_pg_publication_rel_prattrs);
		Node *filter = dg_tree_of(dg_scan_column(&scan, row, Anum_pg_publication_rel_prqual));
		DgObject object = publication_object(
			dg_catalog_required_object(reading->catalog, PublicationRelationId, entry->prpubid));

		if (columns != 0)
			object.values[DG_P_COLUMNS] = dg_key_columns(reading->columns, columns);
		dg_object_add(&object, DG_P_PREDICATE,
					  dg_catalog_print(reading, PublicationRelRelationId, entry->oid, filter));
		DG_APPEND(reading->objects, object);
		publications = lappend_oid(publications, entry->prpubid);
	}
	return publications;
}

static void
read_publications(DgReading *reading)
{
	List *own = read_own_entries(reading);
	List *indirect = indirect_publications(reading->catalog, reading->relation);
	DgScan scan = dg_catalog_scan_all(reading->catalog, PublicationRelationId);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_publication publication = (Form_pg_publication) GETSTRUCT(row);
		DgObject object;

		if (list_member_oid(own, publication->oid) ||
			!(publication->puballtables || list_member_oid(indirect, publication->oid)))
			continue;
		object = publication_object(publication);
		dg_object_set_flag(&object, DG_P_INDIRECT, true);
		DG_APPEND(reading->objects, object);
	}
}

void
dg_read_replication(DgReading *reading)
{
	const DgRelation *relation = reading->relation;

	if (relation->relkind != RELKIND_RELATION && relation->relkind != RELKIND_PARTITIONED_TABLE)
		return;
	read_identity(reading);
	if (relation->is_logged && relation->oid >= FirstNormalObjectId)
		read_publications(reading);
}
