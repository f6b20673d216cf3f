/* What the files behind dg_diff share: the comparison under way, and how they record a change. */
#ifndef DG_COMPARISON_H
#define DG_COMPARISON_H

#include "core/compare/change.h"
#include "core/shape/expression.h"
#include "core/shape/tree.h"

typedef struct DgComparison
{
	const DgShape *source;
	const DgShape *target;
	DgScope *scope;
	DgNode *root;
	DgStrings old_names; /* of the top-level columns that the target calls otherwise */
	DgStrings new_names;
	DgMap nodes; /* by path; filled on first use */
	DgChanges changes;
} DgComparison;

/* Takes the root from dg_match. */
extern DgComparison dg_comparison(const DgShape *source, const DgShape *target, DgNode *root);

/* A column's severity holds for what is under it too. */
extern DgOverride dg_override_of(const DgNode *node);

/* Scores the change, and lists it unless it is to be ignored. */
extern void dg_record(DgComparison *comparison, DgChange change, DgOverride override);

/* The same for a change to a column of the source. Its message is what follows "column 'name' ". */
extern void dg_record_on_column(DgComparison *comparison, const DgNode *node, DgChange change);

/*
 * The same for a change to something on several columns, unless one of them is gone. It takes
 * "breaking" from any of its columns, and a milder severity only from all of them.
 */
extern void dg_record_on_columns(DgComparison *comparison, DgStrings columns, DgChange change);

/* What a relation cannot state, it cannot guarantee to a contract captured from one that did. */
extern bool dg_holds_to_guarantees(const DgComparison *comparison);

/* column_diff.c: all that a node and its partner differ in, but for their names and content. */
extern void dg_compare_column(DgComparison *comparison, const DgNode *node);

/* Under protect_writers: must an INSERT name this column of the target? */
extern bool dg_must_be_written(const DgComparison *comparison, const DgColumn *column);

/* constraint_diff.c */
extern void dg_compare_constraints(DgComparison *comparison);

/* object_diff.c: objects and row security. */
extern void dg_compare_objects(DgComparison *comparison);

#endif
