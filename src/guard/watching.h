/* Keeps contracts with their relations: in a watched schema, and through a rename. */
#ifndef DG_WATCHING_H
#define DG_WATCHING_H

#include "judge/judgement.h"

/* Captures the relation if it was created in a watched schema, or came into it under a new name. */
extern void dg_capture_arrival(const DgTransaction *transaction, const DgTouched *relation);

/* Binds a locked contract to its relation's new name. False if it gave way to a contract there. */
extern bool dg_follow_relation(const DgJudgement *judgement);

#endif
