/* Finds what a $ref of a JSON Schema or OpenAPI file points to. Nothing is ever fetched. */
#ifndef DG_JSON_SCHEMA_REFERENCES_H
#define DG_JSON_SCHEMA_REFERENCES_H

#include "core/support/map.h"
#include "exchange/yaml/tree.h"

/* A schema, and the resource that "#" means inside it: the nearest schema with an $id. */
typedef struct DgSchemaPlace
{
	const DgYaml *node;
	const DgYaml *resource;
} DgSchemaPlace;

typedef struct DgSchemaIndex
{
	const char *id_key; /* "$id", or "id" in draft 4 */
	DgMap by_id;		/* of DgSchemaPlace: resources, and each one's anchors */
	DgMap followed;		/* of DgSchemaPlace: where each schema's $ref led */
	DgMap members;		/* of DgMap: the members of each mapping that a pointer has passed */
} DgSchemaIndex;

extern DgSchemaIndex dg_schema_index(const DgYaml *root, const char *id_key);

/* The place of a schema that lies inside the resource. */
extern DgSchemaPlace dg_schema_place(const DgSchemaIndex *index, const DgYaml *node,
									 const DgYaml *resource);

/* The node is NULL if the reference leads out of the file. Raises 22P02 if it leads nowhere. */
extern DgSchemaPlace dg_schema_follow(DgSchemaIndex *index, DgSchemaPlace from,
									  const char *reference);

#endif
