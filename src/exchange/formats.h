/* The reader and the writer of each format. The readers of other tools' files return lists of
 * DgDraft. */
#ifndef DG_FORMATS_H
#define DG_FORMATS_H

#include "exchange/draft.h"
#include "exchange/yaml/tree.h"

/* The key that marks our own format. */
#define DG_NATIVE_KEY "driftguard_export"

extern DgDraftFile dg_native_read(const char *text);
extern char *dg_native_write(DgDraftFile file);

extern List *dg_dbt_schema_file_read(const DgYaml *root, const char *schema);
extern bool dg_dbt_manifest_recognises(const DgYaml *root);
extern bool dg_dbt_manifest_filter(const char *const *keys, int depth);
extern List *dg_dbt_manifest_read(const DgYaml *root, const char *schema);
extern char *dg_dbt_write(DgDraftFile file);

extern bool dg_odcs_recognises(const DgYaml *root);
extern List *dg_odcs_read(const DgYaml *root, const char *schema);
extern char *dg_odcs_write(DgDraftFile file);

extern bool dg_json_schema_recognises(const DgYaml *root);
extern List *dg_json_schema_read(const DgYaml *root, const char *schema);

extern bool dg_openapi_recognises(const DgYaml *root);
extern List *dg_openapi_read(const DgYaml *root, const char *schema);

extern List *dg_sql_model_read(const char *name, const char *sql, const char *schema);

#endif
