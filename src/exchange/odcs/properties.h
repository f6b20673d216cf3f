/* Reads the properties of an ODCS object as columns. Nested ones become paths, as in a document. */
#ifndef DG_ODCS_PROPERTIES_H
#define DG_ODCS_PROPERTIES_H

#include "exchange/draft.h"
#include "exchange/yaml/tree.h"

/* "physicalName", or else "name". owner is a phrase such as "a property", for the error. */
extern const char *dg_odcs_name(const DgYaml *node, const char *owner);

/* A draft with no relation is for files. Version 3.0 has "date" as its only logical type of time.
 */
extern void dg_odcs_read_properties(DgDraft *draft, const DgYaml *object, bool is_version_3_0);

#endif
