/* The files of queries/, which the build turns into strings. */
#ifndef DG_PROGRAM_ASSETS_H
#define DG_PROGRAM_ASSETS_H

extern const char dg_capture_sql[];
extern const char dg_check_against_sql[];
extern const char dg_check_filtered_sql[];
extern const char dg_compare_sql[];
extern const char dg_migration_sql[];
extern const char dg_report_sql[];

#endif
