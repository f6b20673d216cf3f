/* Contracts and their versions. locks.h has what a writer must lock first. */
#ifndef DG_CONTRACTS_H
#define DG_CONTRACTS_H

#include "storage/itemptr.h"

#include "catalog/reader.h"
#include "server/value.h"

typedef enum DgMode
{
	DG_OFF,
	DG_TRACK,
	DG_WARN,
	DG_ENFORCE
} DgMode;

extern const char *const dg_mode_names[DG_ENFORCE + 1];
extern DgMode dg_mode_named(const char *name);

typedef struct DgContract
{
	int64 id;
	const char *org;
	const char *name;
	DgRelationName relation;
	DgMode mode;
	int version;
	bool retired; /* the loss of its relation was accepted */
	bool watched; /* made by drift_watch */
	ItemPointerData row;
	Datum fingerprint; /* of the shape, or 0 */
	Datum stored_shape;
	DgShape *shape; /* read on first use, by dg_contract_shape */
} DgContract;

extern DgShape *dg_contract_shape(DgContract *contract);

/* NULL if there is none. */
extern DgContract *dg_contract_named(const char *org, const char *name);
extern DgContract *dg_contract_with_id(int64 id);
extern DgContract *dg_contract_as_of(Snapshot snapshot, int64 id);

/* Raises if there is no such version. */
extern DgShape *dg_contract_version(const DgContract *contract, int version);

/* Lists of DgContract, in order of name. A NULL org stands for every organisation. */
extern List *dg_contracts_on(const char *org, DgRelationName relation);
extern List *dg_contracts_in(const char *org);

/* The same, for when most shapes will not be needed. dg_contract_as_of fetches one that is. */
extern List *dg_contracts_without_shapes(Snapshot snapshot, const char *org);

/* The name's own schema, or the first of search_path with such a relation or a contract on one. */
extern const char *dg_contracted_schema(const char *org, DgRelationName relation);

/* Why a version was made. */
typedef struct DgRevision
{
	const char *reason;	 /* one word: capture, define, accept, track, ... */
	const char *summary; /* only a first version may leave it NULL */
	const char *note;
	const char *author; /* NULL for the current user, who must be allowed to make the change */
} DgRevision;

/*
 * Stores a contract with draft's org, name, relation, mode, watched and shape, as version 1. If the
 * name is taken, a watched contract gets a number after it.
 */
extern DgContract *dg_contract_create(DgContract draft, DgRevision revision);

/* The rest need the row locked, and keep the struct up to date. */
extern void dg_contract_add_version(DgContract *contract, DgShape *shape, DgRevision revision);

/* Stores the contract's relation, mode and retired. */
extern void dg_contract_save_binding(const DgContract *contract);
extern void dg_contract_rename(DgContract *contract, const char *name);

/* The same for the guard, which must not wait or fail: a name that is taken gets a number. */
extern void dg_contract_rename_like(DgContract *contract, const char *wanted);

/* A NULL leaves the value as it is; an empty text clears it. */
extern void dg_contract_describe(const DgContract *contract, DgValue tags, DgValue vendor,
								 DgValue description);
extern void dg_contract_drop(const DgContract *contract);

/* The same at a commit. False if another transaction goes on holding one of its monitors, say. */
extern bool dg_contract_try_drop(const DgContract *contract);

/* Drops the retired contracts that were last changed before then. Returns how many. */
extern int64 dg_contracts_purge_retired(const char *org, DgValue older_than);

#endif
