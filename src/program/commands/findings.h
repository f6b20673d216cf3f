/*
 * What check and compare found: whether it fails the command, and how it is written.
 *
 * A finding is a JSON object with name, result, score, violated and an array of changes, and may
 * have more. It is the public form too, with "failed" added. A failure among its "tests", or a
 * "tests_error", fails it whatever --fail-on says.
 */
#ifndef DG_PROGRAM_FINDINGS_H
#define DG_PROGRAM_FINDINGS_H

#include "program/support/json.h"

#define DG_FAIL_ON_HELP "violation (the default), warning, breaking or any"
#define DG_FORMAT_HELP "text (the default), json or junit"

/* The values of --fail-on and --format; NULL is the default. */
typedef struct DgFindingOptions
{
	const char *fail_on;
	const char *format;
} DgFindingOptions;

/* Replaces a finding's "report" by its verdict and its changes, as drift_diff() gives them. */
extern void dg_list_changes(json_object *finding);

/* An array of findings from JSON rows that have a name and a report. Clears the result. */
extern json_object *dg_findings_from_reports(PGresult *result);

/* Exits on a wrong value, so that it is known before any work is done. */
extern void dg_check_finding_options(DgFindingOptions options);

/*
 * Writes an array of findings to standard output, releases it, and returns the exit code. The
 * suite is the command's name.
 */
extern int dg_write_findings(json_object *findings, const char *suite, DgFindingOptions options);

#endif
