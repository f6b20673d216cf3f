/*
 * Drives libxml2's streaming parser over a document.
 *
 * It takes SAX events, because xmlTextReader builds every node between two tags and, before libxml2
 * 2.11, takes quadratic time over a long CDATA section or attribute. The parser never sees a
 * DOCTYPE's declarations, so nothing external is loaded and no entity is expanded.
 */
#include "postgres.h"

#ifdef USE_LIBXML

#include <libxml/SAX2.h>
#include <libxml/entities.h>

#include "miscadmin.h"
#include "utils/xml.h"

#include "document/xml_parser.h"
#include "document/xml_screen.h"

#define MAX_HELD_BACK 64

/*
 * Before 2.12, libxml2's table of names stops growing at 4,608 buckets, and time then grows with
 * the square of the names. So those that are not paths have limits too.
 */
#define MAX_OTHER_NAMES 10000
#define PATHS_PER_OTHER_NAME 10
#define MAX_MAP_KEYS 100000

/* libxml2's own messages quote the document, and after a stray "<" or "&" that is a value. */
static const char *const reasons[] = {
	[XML_ERR_DOCUMENT_EMPTY] = "expected an element",
	[XML_ERR_DOCUMENT_END] = "there is more after the top element",
	[XML_ERR_INVALID_CHAR] = "a character is not allowed in XML",
	[XML_ERR_ENTITYREF_SEMICOL_MISSING] = "an \"&\" is not written as &amp;",
	[XML_ERR_UNDECLARED_ENTITY] = "an entity is not declared",
	[XML_ERR_LT_IN_ATTRIBUTE] = "an attribute has a \"<\", or no closing quote",
	[XML_ERR_ATTRIBUTE_NOT_STARTED] = "an attribute's value is not in quotes",
	[XML_ERR_ATTRIBUTE_NOT_FINISHED] = "an attribute has no closing quote",
	[XML_ERR_ATTRIBUTE_WITHOUT_VALUE] = "an attribute has no value",
	[XML_ERR_ATTRIBUTE_REDEFINED] = "an attribute is repeated",
	[XML_ERR_COMMENT_NOT_FINISHED] = "a comment is never closed",
	[XML_ERR_XMLDECL_NOT_FINISHED] = "the XML declaration is not valid",
	[XML_ERR_DOCTYPE_NOT_FINISHED] = "the DOCTYPE is never closed",
	[XML_ERR_MISPLACED_CDATA_END] = "\"]]>\" is outside a CDATA section",
	[XML_ERR_CDATA_NOT_FINISHED] = "a CDATA section is never closed",
	[XML_ERR_RESERVED_XML_NAME] = "an XML declaration is not at the start",
	[XML_ERR_SPACE_REQUIRED] = "expected a space or the end of the tag",
	[XML_ERR_NAME_REQUIRED] = "expected a name; in text, \"<\" is written &lt; and \"&\" &amp;",
	[XML_ERR_GT_REQUIRED] = "a tag does not end with \">\"",
	[XML_ERR_TAG_NAME_MISMATCH] = "an end tag does not match the open element",
	[XML_ERR_TAG_NOT_FINISHED] = "the document ends inside an element",
	[XML_ERR_HYPHEN_IN_COMMENT] = "a comment has \"--\" in it",
	[XML_ERR_NAME_TOO_LONG] = "a name is too long",
};

void
dg_xml_guard(DgXmlParser *parser, void (*work)(DgXmlParser *))
{
	if (dg_xml_has_failed(parser))
		return;
	PG_TRY();
	{
		work(parser);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(parser->memory);
		parser->own_error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
}

static void
check_for_cancel(DgXmlParser *parser pg_attribute_unused())
{
	CHECK_FOR_INTERRUPTS();
}

static bool
is_new(DgMap *names, const char *name)
{
	if (name == NULL || dg_map_get(names, name) != NULL)
		return false;
	dg_map_put(names, pstrdup(name), names);
	return true;
}

void
dg_xml_count_name(DgXmlParser *parser, const char *name)
{
	int most = Max(MAX_OTHER_NAMES, parser->outline->limits.max_paths / PATHS_PER_OTHER_NAME);

	if (is_new(&parser->other_names, name) && (int) parser->other_names.used > most)
		dg_fail(DG_PAST_LIMIT,
				"XML document has more distinct prefixes, namespaces, entities and processing "
				"instructions than driftguard.max_paths allows (%d)",
				most);
}

void
dg_xml_count_key(DgXmlParser *parser, const char *key)
{
	int most = parser->outline->limits.max_paths + MAX_MAP_KEYS;

	if (is_new(&parser->map_keys, key) &&
		(int) parser->map_keys.used + parser->outline->path_count > most)
		dg_fail(DG_PAST_LIMIT,
				"document has more distinct names than driftguard.max_paths allows (%d)", most);
}

static void
count_other_name(DgXmlParser *parser)
{
	dg_xml_count_name(parser, parser->other_name);
}

static void
count_name_guarded(DgXmlParser *parser, const char *name)
{
	parser->other_name = name;
	dg_xml_guard(parser, count_other_name);
}

/* libxml2 counts only LFs as lines. */
static void
replace_lone_returns(char *buffer, size_t length, bool precedes_newline)
{
	const char *end = buffer + length;

	for (char *at = buffer; (at = memchr(at, '\r', (size_t) (end - at))) != NULL; at++)
		if (at + 1 < end ? at[1] != '\n' : !precedes_newline)
			*at = '\n';
}

/*
 * libxml2 2.9 can run out of input in a long name that is mostly not ASCII, and then loses its
 * place. It does read on to complete a character, so a read ends inside one if any is near.
 */
static size_t
read_length(const char *bytes, int room)
{
	for (int length = room; length > Max(room - MAX_HELD_BACK, 0); length--)
		if ((bytes[length] & 0xC0) == 0x80)
			return (size_t) length;
	return (size_t) room;
}

static int
supply_bytes(void *state, char *buffer, int room)
{
	DgXmlParser *parser = state;
	DgSpan next = parser->unread;
	size_t length;

	dg_xml_guard(parser, check_for_cancel);
	if (dg_xml_has_failed(parser))
		return 0;
	if (next.start == parser->withheld.start)
		next.start = parser->withheld.end;
	else if (next.start < parser->withheld.start)
		next.end = parser->withheld.start;
	length = dg_span_length(next) <= (size_t) room ? dg_span_length(next)
												   : read_length(next.start, room);
	memcpy(buffer, next.start, length);
	parser->unread.start = next.start + length;
	replace_lone_returns(buffer, length, dg_span_starts_with(parser->unread, "\n"));
	return (int) length;
}

static void
keep_syntax_error(void *state, const xmlError *error)
{
	DgXmlParser *parser = state;
	const char *reason = error->code < DG_LENGTH(reasons) ? reasons[error->code] : NULL;

	parser->lacks_memory |= error->code == XML_ERR_NO_MEMORY;
	if (dg_xml_has_failed(parser))
		return;
	if (error->level != XML_ERR_FATAL)
	{
		/* The prefix of a declaration that is not valid is told only here. */
		count_name_guarded(parser, error->str1);
		return;
	}
	parser->syntax_error_line = error->line;
	parser->syntax_error = reason ? reason : "invalid syntax";
}

/* Where a DOCTYPE could have declared it, an entity stands for some text. */
static xmlEntityPtr
find_entity(void *state, const xmlChar *name)
{
	DgXmlParser *parser = state;

	count_name_guarded(parser, (const char *) name);
	return parser->has_doctype ? xmlGetPredefinedEntity((const xmlChar *) "apos") : NULL;
}

static void
skip_instruction(void *state, const xmlChar *target, const xmlChar *data pg_attribute_unused())
{
	count_name_guarded(state, (const char *) target);
}

/* The parser counts only the lines that it was given. */
static size_t
line_in_file(const DgXmlParser *parser, int parser_line)
{
	size_t line = parser->lines_before + parser_line;

	return line >= parser->withheld_line ? line + parser->withheld_lines : line;
}

size_t
dg_xml_line(const DgXmlParser *parser)
{
	return line_in_file(parser, xmlSAX2GetLineNumber(parser->libxml));
}

/* False if the parser failed, or never started. */
static bool
parse(DgXmlParser *parser, xmlSAXHandler *events)
{
	PgXmlErrorContext *errors = pg_xml_init(PG_XML_STRICTNESS_WELLFORMED);
	xmlParserCtxtPtr context =
		xmlCreateIOParserCtxt(events, parser, supply_bytes, NULL, parser, XML_CHAR_ENCODING_NONE);
	bool succeeded = false;

	parser->lacks_memory |= context == NULL;
	if (context != NULL)
	{
		parser->libxml = context;

		/* The bytes are UTF-8 by now, and our own limits stand in for libxml2's. */
		xmlCtxtUseOptions(context, XML_PARSE_NONET | XML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
		succeeded = xmlParseDocument(context) == 0;
		xmlFreeParserCtxt(context);
	}
	pg_xml_done(errors, true);
	return succeeded;
}

void
dg_xml_parse(DgXmlParser *parser, const DgDocument *document, DgOutline *outline,
			 xmlSAXHandler events)
{
	bool succeeded;

	dg_xml_check_attributes(document);
	parser->has_doctype = dg_xml_find_doctype(document, &parser->withheld);
	parser->outline = outline;
	parser->memory = CurrentMemoryContext;

	/* XML allows nothing before its declaration, but templates often leave a blank line there. */
	parser->unread = (DgSpan){dg_skip_space(document->start, document->end), document->end};
	parser->lines_before = dg_line_number(document->file_start, parser->unread.start) - 1;
	parser->withheld_line = SIZE_MAX;
	if (parser->withheld.start < document->end)
		parser->withheld_line = dg_line_number(document->file_start, parser->withheld.start);
	parser->withheld_lines = dg_line_number(parser->withheld.start, parser->withheld.end) - 1;

	/* libxml2 would skip a mark there, and then meet a DOCTYPE that was not screened. */
	if (!dg_span_starts_with(parser->unread, "<"))
		dg_malformed(document, parser->unread.start, "expected an element");

	events.initialized = XML_SAX2_MAGIC;
	events.getEntity = find_entity;
	events.processingInstruction = skip_instruction;

	/* The error is const only from libxml2 2.12 on. */
	events.serror = (xmlStructuredErrorFunc) keep_syntax_error;
	succeeded = parse(parser, &events);
	if (parser->own_error != NULL)
		ReThrowError(parser->own_error);
	if (parser->lacks_memory)
		dg_fail(DG_OUT_OF_MEMORY, "out of memory while reading XML");
	if (parser->syntax_error != NULL)
		dg_fail(DG_MALFORMED, "malformed %s at line %zu: %s", document->label,
				line_in_file(parser, parser->syntax_error_line), parser->syntax_error);

	/* Some versions of libxml2 report nothing after 100 errors, even of those that we pass over. */
	if (!succeeded)
		dg_fail(DG_MALFORMED, "malformed %s, after many errors in its namespaces", document->label);
}

#endif
