/* The console's listener: its pages, /api/v1 and /metrics. */
#ifndef DG_PROGRAM_CONSOLE_CONSOLE_H
#define DG_PROGRAM_CONSOLE_CONSOLE_H

#include "program/service/http.h"
#include "program/support/database.h"

extern const DgSite dg_console_site;

/* Call before the listener starts. It is fatal if the extension has not been updated. */
extern void dg_prepare_console(DgDatabase *database);

#endif
