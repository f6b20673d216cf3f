/* The names that a contract's relation had before the contract followed it to another. */
#ifndef DG_FORMER_NAMES_H
#define DG_FORMER_NAMES_H

#include "store/contracts.h"

/* The contract's row must be locked. */
extern void dg_add_former_name(const DgContract *contract, DgRelationName name);

/* As dg_relation_text spells them. */
extern DgStrings dg_former_names(const DgContract *contract);

/* The DgContracts that left this name. Without a schema, search_path and then public are tried. */
extern List *dg_contracts_formerly_on(const char *org, DgRelationName relation);

#endif
