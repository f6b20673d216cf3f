/* Who made a judged change, and whether that role is refused. */
#include "postgres.h"

#include "guard/attribution.h"
#include "guard/commands.h"
#include "observe/unused.h"

static const char *
actor_with_ownership(DgTouched relation)
{
	const char *actor = relation.before ? dg_commands_actor_for(relation.before->owner) : NULL;

	return actor == NULL && relation.now ? dg_commands_actor_for(relation.now->owner) : actor;
}

const char *
dg_actor_of(const DgJudgement *judgement)
{
	const char *owner = actor_with_ownership(judgement->relation);

	return owner ? owner : dg_commands_last_actor();
}

/* Only owners are refused. Otherwise a view on another team's table would freeze that table. */
bool
dg_can_refuse(const DgContract *contract, DgTouched relation)
{
	return contract->mode == DG_ENFORCE && dg_commands_strength() == DG_GUARD_ON &&
		   actor_with_ownership(relation) != NULL;
}

bool
dg_is_refused(const DgJudgement *judgement)
{
	return judgement->breaks && dg_can_refuse(judgement->contract, judgement->relation);
}

DgDrift
dg_drift_by_ddl(const DgJudgement *judgement, DgChanges changes)
{
	for (int i = 0; i < changes.count; i++)
		changes.items[i].used_by = dg_who_is_hurt(judgement, &changes.items[i]);
	return (DgDrift){
		.contract = judgement->contract,
		.changes = changes,
		.observed = judgement->states.now,
		.origin = "ddl",
		.breaks = judgement->breaks,
		.blocked = dg_is_refused(judgement),
		.actor = dg_actor_of(judgement),
		.statement = dg_commands_statement(),
	};
}
