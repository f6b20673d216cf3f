/* The catalog reader: waiting for a busy relation at a commit. */
#include "postgres.h"

#include "catalog/past.h"
#include "catalog/pause.h"
#include "catalog/relation.h"
#include "server/patience.h"

/* Then a contract on this name may have been about another object, with another text. */
static bool
was_renamed(const DgReading *reading)
{
	DgCatalog *past = reading->catalog->past;
	const DgRelation *now = reading->relation;
	const DgRelation *before = now->name.is_function ? dg_catalog_function(past, now->oid)
													 : dg_catalog_relation(past, now->oid);

	return before != NULL && !dg_same(dg_relation_text(before->name), dg_relation_text(now->name));
}

/*
 * No pause is needed if the text is as it was before the transaction. If the transaction wrote it,
 * it has the locks already.
 */
bool
dg_pause_to_print(const DgReading *reading, Oid class_id, Oid object_id)
{
	DgCatalog *past = reading->catalog->past;

	if (past == NULL || (reading->is_for_comparing && !was_renamed(reading) &&
						 !dg_query_names_changed_object(reading, past, class_id, object_id)))
		return false;
	if (dg_pause_for_lock())
		return true;
	ereport(WARNING, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
			errmsg("part of the definition of %s was not read, since another transaction has "
				   "locked a relation that it uses",
				   dg_relation_text(reading->relation->name)),
			errhint("When that transaction has ended, look for drift with drift_check()."));
	return false;
}
