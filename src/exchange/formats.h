/* The reader and the writer of each format. Both deal in lists of DgDraft. */
#ifndef DG_FORMATS_H
#define DG_FORMATS_H

#include "exchange/exchange.h"
#include "exchange/yaml/tree.h"

/* False if the text is not in our own format. */
extern bool dg_native_read(const char *text, List **drafts);
extern char *dg_native_write(List *drafts);

extern List *dg_dbt_read(const DgYaml *root, const char *schema);
extern char *dg_dbt_write(List *drafts);

extern List *dg_odcs_read(const DgYaml *root, const char *schema);
extern char *dg_odcs_write(List *drafts);

extern List *dg_model_read(const char *name, const char *sql, const char *schema);

/* How a brace that would open a Jinja tag is written in a dbt file, to stay text. */
#define DG_JINJA_BRACE "{{ '{' }}"

/* The custom properties of an ODCS object that carry what the standard has no key for. */
#define DG_ODCS_CONTRACT "driftguardContract"
#define DG_ODCS_SCHEMA "driftguardSchema"
#define DG_ODCS_MODE "driftguardMode"

#endif
