/* Decides what an import may change in a contract that is stored already. */
#ifndef DG_REIMPORT_H
#define DG_REIMPORT_H

#include "exchange/draft.h"

/* The imported shape, with the stored one's severities, deprecations, reading and rules, where its
 * file has no say. */
extern DgShape *dg_with_local_settings(const DgShape *imported, const DgShape *stored);

/* False if a file that only documents a table would replace a captured or defined contract. */
extern bool dg_may_replace(const DgDraft *draft, const DgShape *stored);

/* Of two contracts named like "orders_v2", is the first the later version? */
extern bool dg_is_newer_version(const char *name, const char *other);

#endif
