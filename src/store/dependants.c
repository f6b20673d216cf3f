/* The objects that depend on a relation or a column. */
#include "postgres.h"

#include "store/dependants.h"
#include "store/query.h"

List *
dg_dependants(Snapshot snapshot, Oid relation, const char *column)
{
	DgRows rows =
		dg_query_as_of(snapshot, "SELECT * FROM driftguard.dependants($1, $2) ORDER BY kind, name",
					   DG_VALUES(dg_oid(relation), dg_text(column)));
	List *dependants = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		DgDependant *dependant = palloc(sizeof(DgDependant));

		*dependant =
			(DgDependant){dg_string(dg_cell(rows, i, 0)), dg_string(dg_cell(rows, i, 1)),
						  dg_string(dg_cell(rows, i, 2)), DatumGetBool(dg_cell(rows, i, 3).datum)};
		dependants = lappend(dependants, dependant);
	}
	return dependants;
}
