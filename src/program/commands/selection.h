/* Picks contracts by name, schema and tag. */
#ifndef DG_PROGRAM_SELECTION_H
#define DG_PROGRAM_SELECTION_H

#include "program/support/command.h"
#include "program/support/json.h"

/* A contract must match one value of each list that has any. */
typedef struct DgContractFilter
{
	DgArguments names; /* of contracts or of their relations */
	DgArguments schemas;
	DgArguments tags;
} DgContractFilter;

/*
 * Takes an array of objects with name, alias, relation, schema and tags, and releases it. Returns
 * those that match. A value that matches no contract is fatal, since it is probably a typo.
 */
extern json_object *dg_select_contracts(json_object *contracts, DgContractFilter filter);

/* One member of each object of an array. The strings stay the array's; free the items. */
extern DgArguments dg_members_named(const json_object *objects, const char *key);

#endif
