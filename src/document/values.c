/* Nulls, kept values and values to check. */
#include "document/values.h"

#include <string.h>

bool
dg_is_null_value(const DgOutline *outline, DgSpan text)
{
	DgStrings null_values = outline->reading->null_values;

	for (int i = 0; i < null_values.count; i++)
		if (dg_span_equals(text, null_values.items[i]))
			return true;
	return false;
}

/* Only a path that occurs once keeps its value. */
static void
keep(const DgOutline *outline, DgPathNode *node, DgSpan text)
{
	if (!outline->reading->keep_values)
		return;
	dg_free((void *) node->facts.value);
	node->facts.value = NULL;
	if (node->value_count++ == 0)
		node->facts.value = dg_copy(text.start, dg_span_length(text));
	else
		node->wants_values = node->check != NULL;
}

void
dg_note_value(DgOutline *outline, DgPathNode *node, DgSpan text, size_t line)
{
	bool spaces_are_padding = outline->format == DG_CSV || outline->format == DG_XML;

	keep(outline, node, spaces_are_padding ? dg_span_trim(text) : text);
	if (node->check != NULL)
		outline->checker->check(outline->checker, node, text.start, dg_span_length(text), line);
}

void
dg_note_unloadable_value(DgOutline *outline, DgPathNode *node, size_t line)
{
	outline->checker->check(outline->checker, node, NULL, 0, line);
}

void
dg_note_null(DgOutline *outline, DgPathNode *node, const char *spelling)
{
	node->facts.has_nulls = true;
	if (node->wants_values)
		keep(outline, node, (DgSpan){spelling, spelling + strlen(spelling)});
}

size_t
dg_line_of(DgLineCounter *counter, const char *position)
{
	counter->line_ends += dg_line_number(counter->at, position) - 1;
	counter->at = position;
	return counter->line_ends + 1;
}
