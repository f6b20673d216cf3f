/* Does for one relation of another database what a watch and the guard do for a local one. */
#ifndef DG_JUDGE_REMOTE_H
#define DG_JUDGE_REMOTE_H

#include "store/remote_relations.h"

typedef enum DgRemoteOutcome
{
	DG_REMOTE_UNCHANGED,
	DG_REMOTE_NEW,
	DG_REMOTE_CHANGED,
	DG_REMOTE_DROPPED,

	/* These two are left for the next poll. */
	DG_REMOTE_BUSY,
	DG_REMOTE_OVER_QUOTA
} DgRemoteOutcome;

/* The shape is fresh from the catalog reader, or NULL for a relation that is gone. */
extern DgRemoteOutcome dg_take_remote_relation(const DgRemoteWatch *remote, DgRelationName name,
											   Oid id, DgShape *shape);

/*
 * For a relation that has left its name vacant. The outcome is "changed" if its contract went
 * along, and "unchanged" if the relation is to be taken as dropped and new.
 */
extern DgRemoteOutcome dg_take_remote_rename(const DgRemoteWatch *remote, DgRelationName from,
											 DgRelationName to);

#endif
