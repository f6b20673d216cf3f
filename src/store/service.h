/* What monitors, connections and channels have in common. */
#ifndef DG_SERVICE_H
#define DG_SERVICE_H

#include "store/contracts.h"
#include "store/query.h"

/* "what" is monitor, connection or channel. Each raises on a name that cannot be used. */
extern void dg_require_usable_name(const char *what, const char *name);
extern void dg_require_inserted(DgRows inserted, const char *what, const char *name);
extern void dg_require_found(DgRows found, const char *what, const char *name);

/* Raises unless the text has the form of a Fernet token, so that no plain secret is stored. */
extern void dg_require_sealed(const char *sealed);

/* Keeps the contract from being dropped while something is attached to it. */
extern void dg_hold_contract(int64 id);

#endif
