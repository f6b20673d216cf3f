/* Unfolds a JSON Schema into the paths of a document's shape. */
#ifndef DG_JSON_SCHEMA_PATHS_H
#define DG_JSON_SCHEMA_PATHS_H

#include "exchange/draft.h"
#include "exchange/json_schema/value.h"

/* Fills in the draft's shape. False if the schema describes a scalar, which has no paths. */
extern bool dg_schema_read_paths(DgSchemaFile *file, const DgSchema *schema, DgDraft *draft);

#endif
