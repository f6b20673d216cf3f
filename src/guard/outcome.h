/* Acts on the judgements of a transaction: refuses it, or records and tracks what it did. */
#ifndef DG_OUTCOME_H
#define DG_OUTCOME_H

#include "judge/transaction.h"

extern void dg_settle_transaction(const DgTransaction *transaction);

#endif
