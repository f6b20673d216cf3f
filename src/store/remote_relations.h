/* The relations of other databases, as connections of the kind postgres last read them. */
#ifndef DG_REMOTE_RELATIONS_H
#define DG_REMOTE_RELATIONS_H

#include "store/watches.h"

/* What a connection's options say about capturing. */
typedef struct DgRemoteWatch
{
	int64 connection_id;
	const char *connection;
	DgStrings schemas; /* none stands for all */
	DgWatch watch;
} DgRemoteWatch;

/* Raises if an option is invalid. */
extern DgRemoteWatch dg_remote_watch(int64 connection_id);
extern bool dg_remote_watch_covers(const DgRemoteWatch *remote, DgRelationName name);

/* "connection:schema.name", which is the name of no local relation. */
extern const char *dg_remote_relation_text(const char *connection, DgRelationName name);

/* One state of a relation. */
typedef struct DgRemoteRelation
{
	DgRelationName name;
	const char *text;
	int64 contract_id; /* the contract may be gone; 0 if the relation was never seen */
	Jsonb *shape;	   /* NULL if the relation is missing */
	Oid id;
	const char *column_numbers;
} DgRemoteRelation;

extern DgRemoteRelation dg_remote_relation(const DgRemoteWatch *remote, DgRelationName name);

/* A DgRemoteRelation, with only its name and id, for each that was there at the last poll. */
extern List *dg_remote_relations(const DgRemoteWatch *remote);

/* The one that the contract is on. It is all zero if there is none. */
extern DgRemoteRelation dg_remote_relation_of(const DgContract *contract);

/* The text of the local or remote relation that the contract is on, or NULL. */
extern const char *dg_contract_target(const DgContract *contract);

extern void dg_remote_relation_save(const DgRemoteWatch *remote, DgRemoteRelation relation);

/* Their contracts stay. */
extern void dg_remote_relation_forget(const DgRemoteWatch *remote, DgRelationName name);
extern void dg_remote_relations_forget(DgValue connection_id);

/*
 * After the options have changed: forgets what they no longer cover, which is then not taken for
 * dropped, and gives the new mode to the contracts that had the earlier one.
 */
extern void dg_remote_relations_refit(const DgRemoteWatch *remote, DgMode earlier);

#endif
