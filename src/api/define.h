/* Declared contracts: what drift_define and the imports share. */
#ifndef DG_DEFINE_H
#define DG_DEFINE_H

#include "store/contracts.h"

typedef struct DgDefinition
{
	const char *name;
	DgRelationName relation; /* may name none */
	DgMode mode;
	bool has_mode;	/* without it, a new contract is enforced if it has a relation, and else off */
	DgShape *shape; /* valid, and with its names qualified (catalog/declared.h) */
	const char *reason;
	bool watched;	   /* a new contract counts as made by a watch */
	bool keep_binding; /* an existing contract stays on its relation */
} DgDefinition;

/* Creates the contract, or adds a version if the shape differs. Checks the caller's rights. */
extern DgContract *dg_define(DgDefinition definition);

#endif
