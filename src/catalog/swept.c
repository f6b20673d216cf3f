/* The catalog reader: looks up the rows that sweep.c has read ahead. */
#include "postgres.h"

#include "catalog/swept.h"

const DgSwept *
dg_swept(const DgCatalog *catalog, Oid relation)
{
	return catalog->sweep ? dg_id_map_get(catalog->sweep->by_oid, relation) : NULL;
}

const DgSwept *
dg_swept_named(const DgCatalog *catalog, DgRelationName name)
{
	DgMap *relations = catalog->sweep ? dg_map_get(&catalog->sweep->schemas, name.schema) : NULL;
	const DgSwept *swept = relations ? dg_map_get(relations, name.name) : NULL;

	return swept && OidIsValid(swept->relation.oid) ? swept : NULL;
}
