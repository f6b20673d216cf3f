/* The custom properties that carry what the Open Data Contract Standard has no key for. */
#ifndef DG_ODCS_CUSTOM_H
#define DG_ODCS_CUSTOM_H

#include "exchange/yaml/tree.h"

/* Of an object. DG_ODCS_DOCUMENT is a file's shape without its columns, as JSON. */
#define DG_ODCS_CONTRACT "driftguardContract"
#define DG_ODCS_SCHEMA "driftguardSchema"
#define DG_ODCS_MODE "driftguardMode"
#define DG_ODCS_DOCUMENT "driftguardDocument"

/* Of a property: its path where its name does not give it, and its column's other keys as JSON. */
#define DG_ODCS_PATH "driftguardPath"
#define DG_ODCS_COLUMN "driftguardColumn"

/* NULL if the object or property has none of that name. */
extern const char *dg_odcs_custom(const DgYaml *holder, const char *name);

/* Adds nothing if the value is the default, which may be NULL. */
extern void dg_odcs_put_custom(DgYaml *holder, const char *name, const char *value,
							   const char *default_value);

#endif
