/* Who made a judged change, and whether that role is refused. */
#ifndef DG_ATTRIBUTION_H
#define DG_ATTRIBUTION_H

#include "judge/judgement.h"
#include "store/events.h"

extern const char *dg_actor_of(const DgJudgement *judgement);
extern bool dg_can_refuse(const DgContract *contract, DgTouched relation);
extern bool dg_is_refused(const DgJudgement *judgement);

/* Some of the judgement's changes, ready to be recorded. */
extern DgDrift dg_drift_by_ddl(const DgJudgement *judgement, DgChanges changes);

#endif
