/* What "check --file" does in a database that has drift_check_file_report(). */
#ifndef DG_PROGRAM_CHECK_FILES_H
#define DG_PROGRAM_CHECK_FILES_H

#include "program/commands/document.h"
#include "program/support/command.h"
#include "program/support/json.h"

/*
 * Appends a finding for each document of the file and each contract that is meant. It returns why
 * the first unreadable one is so, from malloc, or NULL. That is not yet fatal, since the events
 * must be committed.
 */
extern char *dg_check_documents(DgDatabase *database, DgArguments contracts,
								const DgDocuments *documents, DgDocumentOptions options,
								json_object *findings);

#endif
