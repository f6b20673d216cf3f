/* Whether this database's store is there to be enforced. */
#ifndef DG_INSTALLATION_H
#define DG_INSTALLATION_H

#include "catalog/reader.h"
#include "store/query.h"

extern bool dg_is_installed(void);

/*
 * False between installing this library and ALTER EXTENSION UPDATE, when the store has only the
 * tables and columns of 0.1.0. All that 0.1.0 did must work then too.
 */
extern bool dg_store_is_updated(void);

/* Raises 55000 unless it is. "what" is the subject of the message, as in "deprecating a column". */
extern void dg_require_updated_store(const char *what);

/*
 * False if the extension is not installed. False too if this transaction created it and then wrote
 * no contract or watch through its functions: whatever the store holds was then loaded by a
 * restore, along with any old drift.
 */
extern bool dg_has_store_to_enforce(const DgCatalog *before);

/*
 * Is a superuser running a script of pg_dump's in a database where no contract has been written,
 * and no other DDL judged, since the extension was created? Any other answer ends that state.
 */
extern bool dg_is_finishing_restore(void);

extern void dg_note_contract_written(void);

/* The rows of drift_status. A NULL org stands for every organisation. */
extern DgRows dg_store_status(const char *org);

#endif
