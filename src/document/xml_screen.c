/* Looks over XML for what libxml2 must not be given. Whether it is well formed is libxml2's say. */
#include "document/xml_screen.h"

#include <string.h>

/* libxml2 compares each attribute of an element with every other, and cannot be cancelled there. */
#define MAX_ATTRIBUTES 10000
#define SHORTEST_ATTRIBUTE " a=''"

static const char *
find(const char *at, const char *end, char wanted)
{
	const char *found = memchr(at, wanted, (size_t) (end - at));

	return found ? found : end;
}

static const char *
after(const char *at, const char *end, const char *closer)
{
	for (; (at = find(at, end, closer[0])) < end; at++)
		if (dg_span_starts_with((DgSpan){at, end}, closer))
			return at + strlen(closer);
	return end;
}

/* Steps over a comment, a processing instruction, a quoted string, or else one byte. */
static const char *
step(const char *at, const char *end)
{
	dg_checkpoint();
	if (*at == '"' || *at == '\'')
		return after(at + 1, end, *at == '"' ? "\"" : "'");
	if (dg_span_starts_with((DgSpan){at, end}, "<!--"))
		return after(at + strlen("<!--"), end, "-->");
	if (dg_span_starts_with((DgSpan){at, end}, "<?"))
		return after(at, end, "?>");
	return at + 1;
}

static int
count_attributes(DgSpan tag)
{
	int count = 0;

	for (const char *at = tag.start; at < tag.end && *at != '>'; at = step(at, tag.end))
		count += *at == '"' || *at == '\'';
	return count;
}

void
dg_xml_check_attributes(const DgDocument *document)
{
	const size_t shortest = MAX_ATTRIBUTES * strlen(SHORTEST_ATTRIBUTE);
	const char *open = find(document->start, document->end, '<');

	/* No tag holds a "<", not even in an attribute's value. So a "<" soon after rules one out. */
	while ((size_t) (document->end - open) > shortest)
	{
		const char *last = open + shortest;
		DgSpan tag = {.start = open + 1};

		while (*last != '<')
			last--;
		if (last > open)
		{
			open = last;
			continue;
		}
		open = tag.end = find(tag.start, document->end, '<');
		if (*tag.start != '!' && *tag.start != '?' && count_attributes(tag) > MAX_ATTRIBUTES)
			dg_fail(DG_PAST_LIMIT, "XML element at line %zu has more than %d attributes",
					dg_line_number(document->file_start, tag.start), MAX_ATTRIBUTES);
	}
}

bool
dg_xml_find_doctype(const DgDocument *document, DgSpan *declarations)
{
	const char *end = document->end;
	DgSpan rest = {dg_skip_space(document->start, end), end};
	const char *at;

	*declarations = (DgSpan){end, end};
	while (dg_span_starts_with(rest, "<?") || dg_span_starts_with(rest, "<!--"))
		rest.start = dg_skip_space(step(rest.start, end), end);
	if (!dg_span_starts_with(rest, "<!DOCTYPE"))
		return false;

	/* libxml2 also takes brackets that come straight after the ">". */
	for (at = rest.start; at < end && *at != '[';)
	{
		if (*at == '>' && !dg_span_starts_with((DgSpan){at, end}, ">["))
			return true;
		at = step(at, end);
	}
	if (at == end)
		return true;
	declarations->start = ++at;
	while (at < end && *at != ']')
		at = step(at, end);
	declarations->end = at;
	return true;
}
