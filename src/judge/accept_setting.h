/* The setting driftguard.accept: the contracts that a transaction breaks on purpose. */
#ifndef DG_ACCEPT_SETTING_H
#define DG_ACCEPT_SETTING_H

#include "store/contracts.h"

/* Does the setting name the contract, or else its relation? */
extern bool dg_accept_setting_lists(const DgContract *contract);

/* Does it, and is the current user an editor in the contract's organisation? */
extern bool dg_accept_setting_covers(const DgContract *contract);

#endif
