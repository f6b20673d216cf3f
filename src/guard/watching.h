/* Keeps contracts with their relations: in a watched schema, and through a rename. */
#ifndef DG_WATCHING_H
#define DG_WATCHING_H

#include "judge/judgement.h"

/* Captures the relation if it was created in a watched schema, or came into it under a new name. */
extern void dg_capture_arrival(const DgTransaction *transaction, const DgTouched *relation);

/* Was the relation built under a scratch name, to replace one that has a contract of its own? */
extern bool dg_gives_way(const DgJudgement *judgement);

/* Binds a locked contract to its relation's new name. */
extern void dg_follow_relation(const DgJudgement *judgement);

#endif
