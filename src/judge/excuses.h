/* The one place where a rule, a setting or an approval lets a change through. */
#ifndef DG_EXCUSES_H
#define DG_EXCUSES_H

#include "judge/judgement.h"

/* Adds an excuse whose evidence lies in a folder above this one. Call it when the library loads. */
extern void dg_add_excuse(const DgExcuse *excuse);

/* The first excuse that covers the change, or NULL. */
extern const DgExcuse *dg_find_excuse(DgJudgement *judgement, const DgChange *change);

/* The change's message, with what any excuse has to say about not covering it. */
extern const char *dg_explain(DgJudgement *judgement, const DgChange *change);

/* Is it a loss that a build tool causes, and that the rule allow_rebuild would cover? */
extern bool dg_looks_like_rebuild(const DgJudgement *judgement, const DgChange *change);

#endif
