/* The setting driftguard.accept: what a transaction breaks on purpose. */
#ifndef DG_ACCEPT_SETTING_H
#define DG_ACCEPT_SETTING_H

#include "store/contracts.h"

typedef struct DgAcceptSetting DgAcceptSetting;

/* What the setting says about one contract. */
typedef struct DgAccepted
{
	bool lacks_level; /* it lists the contract, but the current user is no editor there */
	bool everything;
	DgStrings columns; /* or else only the changes to these */
} DgAccepted;

/* The present value, in the current memory context. NULL if it is empty. */
extern DgAcceptSetting *dg_accept_setting_read(void);

/* The first answer for a contract stands, whatever is renamed afterwards. */
extern DgAccepted dg_accepted(DgAcceptSetting *setting, const DgContract *contract);

/* The entry that names the contract, or these of its columns if there are any. */
extern const char *dg_accept_entry(const DgContract *contract, DgStrings columns);

#endif
