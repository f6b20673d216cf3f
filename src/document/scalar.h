/* Tells a scalar's type from its text. */
#ifndef DG_SCALAR_H
#define DG_SCALAR_H

#include "document/reader.h"

/* Each spelling takes in those before it. */
typedef enum DgSpelling
{
	/* 1234.5, true, ISO 8601 */
	DG_SPELLING_PLAIN,
	/* Also as spreadsheets and COPY write them: 1,234.5, t, 31/12/2026, 31-Dec-26 1:05 PM */
	DG_SPELLING_TABULAR,
	/* Also 2,50 and 1.234,5 */
	DG_SPELLING_DECIMAL_COMMA
} DgSpelling;

/* The type of a value in a text format. White space around it does not count. The way
 * that a date is spelled is added to styles. */
extern DgInferred dg_infer_styled_scalar(DgSpan text, DgSpelling spelling, DgDateStyles *styles);

static inline DgInferred
dg_infer_scalar(DgSpan text, DgSpelling spelling)
{
	return dg_infer_styled_scalar(text, spelling, &(DgDateStyles){0});
}

static inline void
dg_outline_note_text(const DgOutline *outline, DgPathNode *node, DgSpan text, DgSpelling spelling)
{
	/* No text can widen a string. */
	if (node->type != DG_INFERRED_STRING)
		dg_outline_note_type(outline, node,
							 dg_infer_styled_scalar(text, spelling, &node->facts.date_styles));
}

#endif
