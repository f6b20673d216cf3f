/* Contracts as files: turns text into drafts and back. Nothing here reads or writes the store. */
#ifndef DG_EXCHANGE_H
#define DG_EXCHANGE_H

#include "exchange/draft.h"

/* schema is NULL if the caller named none. What is skipped gets a NOTICE. */
extern DgDraftFile dg_read_contracts(const char *text, const char *schema);
extern DgDraftFile dg_read_model(const char *name, const char *sql, const char *schema);

/* Raises on an unknown format. */
extern char *dg_write_contracts(DgDraftFile file, const char *format);

#endif
