/* What the judge is told about a transaction, or about the part of one that a dry run made. */
#ifndef DG_TRANSACTION_H
#define DG_TRANSACTION_H

#include "catalog/reader.h"
#include "core/support/map.h"
#include "judge/accept_setting.h"

/* A relation at both ends. Either side is NULL where it did not exist, or had no lasting shape. */
typedef struct DgTouched
{
	DgRelation *before;
	DgRelation *now;
	bool has_left_extension;
} DgTouched;

typedef struct DgTransaction
{
	DgCatalog *before;
	DgCatalog *now;
	List *relations; /* a DgTouched for each OID */
	List *names;	 /* a DgTouched for each name: what had it, and what has it now */
	DgAcceptSetting *accept;
	bool lacks_temporary; /* it is known that no session has a temporary object */
	bool is_dry_run;	  /* every contract is judged as if it were enforced */
} DgTransaction;

/*
 * relations is a list of DgTouched, by OID. functions has a DgRelation for each, at either end.
 * Only their names are kept, since which overload matters depends on the contract.
 */
extern DgTransaction dg_transaction(DgCatalog *before, DgCatalog *now, List *relations,
									List *functions);

/* The name of one of DgTransaction.names. */
extern DgRelationName dg_touched_name(const DgTouched *named);

/* Is the contract, which may be NULL, on that name? */
extern bool dg_is_bound_to(const DgContract *contract, const DgTouched *named);

/* Does it exist at both ends, under different names? */
extern bool dg_was_renamed(DgTouched relation);

#endif
