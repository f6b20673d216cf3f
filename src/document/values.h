/* What readers do with a value when its type is not all that is wanted. */
#ifndef DG_VALUES_H
#define DG_VALUES_H

#include "document/reader.h"

/* Is the text one of the reading's null_values? */
extern bool dg_is_null_value(const DgOutline *outline, DgSpan text);

/* For a node that wants_values: keeps the value or has it checked. The text need not last. */
extern void dg_note_value(DgOutline *outline, DgPathNode *node, DgSpan text, size_t line);

/* For a node with a check: the value has a character that the database cannot hold. */
extern void dg_note_unloadable_value(DgOutline *outline, DgPathNode *node, size_t line);

/* Notes that the node has a null. spelling is what keep_values keeps for it. */
extern void dg_note_null(DgOutline *outline, DgPathNode *node, const char *spelling);

/* Counts lines as a reader moves on, so that numbering every value takes one pass. */
typedef struct DgLineCounter
{
	const char *at; /* starts as the document's file_start */
	size_t line_ends;
} DgLineCounter;

/* The line of a position that is not before the last one asked for. */
extern size_t dg_line_of(DgLineCounter *counter, const char *position);

#endif
