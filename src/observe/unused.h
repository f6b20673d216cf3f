/* What observed uses mean for a change: who it would hurt, and the rule allow_unused. */
#ifndef DG_UNUSED_H
#define DG_UNUSED_H

#include "judge/judgement.h"

extern void dg_unused_init(void);

/* "read by reporting (metabase), 2 minutes ago", for the latest few users, or NULL. */
extern const char *dg_who_is_hurt(const DgJudgement *judgement, const DgChange *change);

#endif
