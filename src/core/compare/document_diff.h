/* The changes that only a document can show, and how a contract takes them in. */
#ifndef DG_DOCUMENT_DIFF_H
#define DG_DOCUMENT_DIFF_H

#include "core/compare/change.h"
#include "core/shape/tree.h"

/*
 * The changes between a node of the source and its partner in a document. They have no path or
 * score yet, and each message is what follows "column 'name' ".
 */
extern DgChanges dg_document_column_changes(const DgShape *source, const DgShape *target,
											const DgNode *node, bool types_fit);

/* The changes to the layout of the whole file, with no score yet. root is from dg_match. */
extern DgChanges dg_file_layout_changes(const DgShape *source, const DgShape *target,
										const DgNode *root);

/* The one change of a file that could not be read, and of one that has not come. With scores. */
extern DgChanges dg_unreadable_file(const char *reason);
extern DgChanges dg_overdue_file(const char *interval, const char *due);

/* Does the contract say that the column has no nulls, by "not_null" or by a test? */
extern bool dg_forbids_nulls(const DgColumn *column);

/* Makes the column meet a change that dg_document_column_changes found. Others are passed over. */
extern void dg_accept_document_change(DgColumn *column, const DgChange *change);

/* Widens a column of the contract, so that its partner in a sample meets it. */
extern void dg_learn_facts(const DgShape *contract, DgColumn *known, const DgColumn *seen);

/* Gives the shape the file's format, delimiter and order of columns. root pairs the two. */
extern void dg_adopt_file_layout(DgShape *shape, const DgShape *file, const DgNode *root);

#endif
