/* The rule check_values: whether a document's values would load into the contract's types. */
#ifndef DG_VALUE_CHECK_H
#define DG_VALUE_CHECK_H

#include "document/outline.h"

/* A checker for an outline. What it finds goes in the facts of the outline's nodes. */
extern DgValueChecker *dg_value_checker(const DgShape *contract, DgOrigin format);

/* Values are checked in batches. This checks the last one. */
extern void dg_finish_value_checks(DgValueChecker *methods);

#endif
