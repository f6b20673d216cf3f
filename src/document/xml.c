/*
 * Reads XML with libxml2's streaming parser.
 *
 * It takes SAX events, because xmlTextReader builds every node between two tags and, before libxml2
 * 2.11, takes quadratic time over a long CDATA section or attribute.
 *
 * The parser never sees a DOCTYPE's declarations, so nothing external is loaded and no entity is
 * expanded. It allocates with malloc, so no error may jump over its frames: a callback that fails
 * keeps the error and ends the input.
 */
#include "postgres.h"

#include "document/formats.h"
#include "document/scalar.h"

#ifdef USE_LIBXML

#include <libxml/SAX2.h>
#include <libxml/entities.h>
#include <libxml/parser.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/xml.h"

#include "core/support/map.h"
#include "document/values.h"
#include "document/xml_screen.h"

#define SCHEMA_INSTANCE "http://www.w3.org/2001/XMLSchema-instance"
#define MAX_HELD_BACK 64

/* Longer text is a string without being looked at. */
#define MAX_SCALAR_LENGTH 4096

/* Room for the names that are not paths: prefixes, namespaces, entities and instructions. */
#define MAX_OTHER_NAMES 100000

/* libxml2 searches all the declarations in scope for the namespace of each element. */
#define MAX_NAMESPACES_IN_SCOPE 500

/* The most that a shape lists for one path. */
#define MAX_LISTED_NAMESPACES 8
#define MAX_LISTED_URI 500

typedef struct Element
{
	DgPathNode *node;
	bool is_open; /* it has content: an empty element says nothing about its children */
	bool has_elements;
	bool is_nil;
	const xmlChar *uri; /* of its namespace, or NULL */
	int namespaces_in_scope;
	size_t line; /* only if its node wants values */
} Element;

/* libxml2 hands over attributes as a flat array, with this many pointers for each. */
enum
{
	ATTRIBUTE_NAME,
	ATTRIBUTE_PREFIX,
	ATTRIBUTE_NAMESPACE,
	ATTRIBUTE_VALUE,
	ATTRIBUTE_VALUE_END,
	ATTRIBUTE_POINTERS
};

typedef struct XmlReader
{
	DgOutline *outline;
	MemoryContext context;
	xmlParserCtxtPtr parser;
	bool has_null_values;
	size_t lines_before;   /* those that the parser is not given: before its input, */
	size_t withheld_lines; /* and from withheld_line on */
	size_t withheld_line;
	DgSpan unread;
	DgSpan withheld; /* the DOCTYPE's declarations */
	bool has_doctype;

	Element *elements; /* from the top level down to the current one */
	int depth;

	/* The start tag that is being read. */
	const xmlChar *name;
	const xmlChar *uri;
	const xmlChar **attributes;
	int attribute_count;
	const xmlChar **namespaces; /* a prefix and a URI for each */
	int namespace_count;

	DgMap other_names;
	const char *other_name; /* the one to count next */

	/* The current element's text, which comes in pieces. */
	char text[MAX_SCALAR_LENGTH];
	size_t text_length;
	bool text_is_string;
	StringInfoData whole_text; /* only where its type is not all that is wanted */
	DgSpan piece;

	ErrorData *own_error;
	bool lacks_memory;
	int syntax_error_line;
	const char *syntax_error;
} XmlReader;

/* These tell a validator what to do, and are no more structure than a namespace's prefix is. */
static const char *const validator_hints[] = {"nil", "schemaLocation", "noNamespaceSchemaLocation"};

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

static bool
has_failed(const XmlReader *reader)
{
	return reader->own_error != NULL || reader->lacks_memory || reader->syntax_error != NULL;
}

static void
run_guarded(XmlReader *reader, void (*work)(XmlReader *))
{
	if (has_failed(reader))
		return;
	PG_TRY();
	{
		work(reader);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(reader->context);
		reader->own_error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
}

static void
check_for_cancel(XmlReader *reader pg_attribute_unused())
{
	CHECK_FOR_INTERRUPTS();
}

/* Before 2.12, libxml2's table of names stops growing, and look-ups in it become slow. */
static void
count_name(XmlReader *reader, const char *name)
{
	int max_names = reader->outline->limits.max_paths + MAX_OTHER_NAMES;

	if (name == NULL || dg_map_get(&reader->other_names, name) != NULL)
		return;
	dg_map_put(&reader->other_names, pstrdup(name), reader);
	if ((int) reader->other_names.used + reader->outline->path_count > max_names)
		dg_fail(DG_PAST_LIMIT,
				"document has more distinct names than driftguard.max_paths allows (%d)",
				max_names);
}

static void
count_other_name(XmlReader *reader)
{
	count_name(reader, reader->other_name);
}

static void
count_name_guarded(XmlReader *reader, const char *name)
{
	reader->other_name = name;
	run_guarded(reader, count_other_name);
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
	XmlReader *reader = state;
	DgSpan next = reader->unread;
	size_t length;

	run_guarded(reader, check_for_cancel);
	if (has_failed(reader))
		return 0;
	if (next.start == reader->withheld.start)
		next.start = reader->withheld.end;
	else if (next.start < reader->withheld.start)
		next.end = reader->withheld.start;
	length = dg_span_length(next) <= (size_t) room ? dg_span_length(next)
												   : read_length(next.start, room);
	memcpy(buffer, next.start, length);
	reader->unread.start = next.start + length;
	replace_lone_returns(buffer, length, dg_span_starts_with(reader->unread, "\n"));
	return (int) length;
}

static void
keep_syntax_error(void *state, const xmlError *error)
{
	XmlReader *reader = state;
	const char *reason = error->code < DG_LENGTH(reasons) ? reasons[error->code] : NULL;

	reader->lacks_memory |= error->code == XML_ERR_NO_MEMORY;
	if (has_failed(reader))
		return;
	if (error->level != XML_ERR_FATAL)
	{
		/* A prefix that is not declared, or a declaration that is not valid, is told only here. */
		count_name_guarded(reader, error->str1);
		return;
	}
	reader->syntax_error_line = error->line;
	reader->syntax_error = reason ? reason : "invalid syntax";
}

/* Where a DOCTYPE could have declared it, an entity stands for some text. */
static xmlEntityPtr
find_entity(void *state, const xmlChar *name)
{
	XmlReader *reader = state;

	count_name_guarded(reader, (const char *) name);
	return reader->has_doctype ? xmlGetPredefinedEntity((const xmlChar *) "apos") : NULL;
}

static void
skip_instruction(void *state, const xmlChar *target, const xmlChar *data pg_attribute_unused())
{
	count_name_guarded(state, (const char *) target);
}

static void
open_element(Element *element)
{
	if (!element->is_open)
		dg_path_node_open(element->node);
	element->is_open = true;
}

static DgPathNode *
child_of(XmlReader *reader, Element *parent, DgStep step, const xmlChar *local_name)
{
	/* A prefix that is not well formed stays in the local name. */
	const char *colon = strrchr((const char *) local_name, ':');
	const char *name = colon ? colon + 1 : (const char *) local_name;

	if (colon != NULL || parent->node->is_map)
		count_name(reader, (const char *) local_name);
	open_element(parent);
	return dg_outline_child(reader->outline, parent->node, step, name, strlen(name));
}

static bool
is_validator_hint(const xmlChar **attribute)
{
	if (!dg_same((const char *) attribute[ATTRIBUTE_NAMESPACE], SCHEMA_INSTANCE))
		return false;
	for (int i = 0; i < DG_LENGTH(validator_hints); i++)
		if (dg_same((const char *) attribute[ATTRIBUTE_NAME], validator_hints[i]))
			return true;
	return false;
}

static void
count_namespaces(XmlReader *reader, Element *element)
{
	element->namespaces_in_scope = element[-1].namespaces_in_scope + reader->namespace_count;
	if (element->namespaces_in_scope > MAX_NAMESPACES_IN_SCOPE)
		dg_fail(DG_PAST_LIMIT, "XML element has more than %d namespace declarations in scope",
				MAX_NAMESPACES_IN_SCOPE);
	for (int i = 0; i < 2 * reader->namespace_count; i++)
		count_name(reader, (const char *) reader->namespaces[i]);
}

/* Only a namespace that differs from the parent's is listed, so most paths list none. */
static void
note_namespace(const Element *element)
{
	DgPathNode *node = element->node;
	DgStrings *listed = &node->facts.namespaces;
	const char *uri = element->uri ? (const char *) element->uri : DG_NO_NAMESPACE;
	bool is_inherited = element->uri == element[-1].uri; /* libxml2 keeps one copy of each */

	if (is_inherited)
		uri = DG_PARENT_NAMESPACE;
	if (uri == node->last_namespace)
		return;
	if (!is_inherited && listed->count == 0 && node->last_namespace != NULL)
		DG_APPEND(*listed, DG_PARENT_NAMESPACE);
	node->last_namespace = uri;
	if ((listed->count > 0 || !is_inherited) && listed->count < MAX_LISTED_NAMESPACES &&
		!dg_strings_contain(*listed, uri))
		DG_APPEND(*listed,
				  pnstrdup(uri, pg_encoding_mbcliplen(PG_UTF8, uri, INT_MAX, MAX_LISTED_URI)));
}

/* The parser counts only the lines that it was given. */
static size_t
line_in_file(const XmlReader *reader, int parser_line)
{
	size_t line = reader->lines_before + parser_line;

	return line >= reader->withheld_line ? line + reader->withheld_lines : line;
}

static size_t
current_line(const XmlReader *reader)
{
	return line_in_file(reader, xmlSAX2GetLineNumber(reader->parser));
}

/* With no DTD to read, libxml2 leaves an attribute's "&" escaped as "&#38;". */
static DgSpan
with_ampersands(XmlReader *reader, DgSpan text)
{
	resetStringInfo(&reader->whole_text);
	while (text.start < text.end)
	{
		appendStringInfoCharMacro(&reader->whole_text, *text.start);
		text.start += dg_span_starts_with(text, "&#38;") ? strlen("&#38;") : 1;
	}
	return dg_span_of(reader->whole_text.data);
}

static void
read_attribute(XmlReader *reader, Element *element, const xmlChar **attribute)
{
	DgSpan text = {(const char *) attribute[ATTRIBUTE_VALUE],
				   (const char *) attribute[ATTRIBUTE_VALUE_END]};
	DgPathNode *node;

	if (is_validator_hint(attribute))
	{
		element->is_nil |= xmlStrEqual(attribute[ATTRIBUTE_NAME], (const xmlChar *) "nil") &&
						   (dg_span_equals(text, "true") || dg_span_equals(text, "1"));
		return;
	}
	node = child_of(reader, element, DG_STEP_ATTRIBUTE, attribute[ATTRIBUTE_NAME]);
	if (reader->has_null_values && dg_is_null_value(reader->outline, dg_span_trim(text)))
	{
		dg_note_null(reader->outline, node, "");
		return;
	}
	if (node->wants_values)
		dg_note_value(reader->outline, node, with_ampersands(reader, text), current_line(reader));
	dg_outline_note_text(reader->outline, node, text, DG_SPELLING_PLAIN);
}

static bool
needs_whole_text(const XmlReader *reader, const Element *element)
{
	return (element->node->wants_values || reader->has_null_values) && !element->has_elements;
}

static void
read_start_tag(XmlReader *reader)
{
	Element *parent = &reader->elements[reader->depth];
	Element *element = parent + 1;
	const xmlChar **attribute = reader->attributes;

	dg_outline_check_depth(reader->outline, ++reader->depth);
	parent->has_elements = true;
	*element =
		(Element){.node = child_of(reader, parent, DG_STEP_KEY, reader->name), .uri = reader->uri};
	note_namespace(element);
	count_namespaces(reader, element);
	reader->text_length = 0;
	reader->text_is_string = false;

	for (int i = 0; i < reader->attribute_count; i++, attribute += ATTRIBUTE_POINTERS)
		read_attribute(reader, element, attribute);
	if (needs_whole_text(reader, element))
	{
		resetStringInfo(&reader->whole_text);
		element->line = current_line(reader);
	}
}

static void
start_element(void *state, const xmlChar *local_name, const xmlChar *prefix pg_attribute_unused(),
			  const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
			  int attribute_count, int defaulted_count pg_attribute_unused(),
			  const xmlChar **attributes)
{
	XmlReader *reader = state;

	reader->name = local_name;
	reader->uri = uri;
	reader->attributes = attributes;
	reader->attribute_count = attribute_count;
	reader->namespaces = namespaces;
	reader->namespace_count = namespace_count;
	run_guarded(reader, read_start_tag);
}

static void
add_piece(XmlReader *reader)
{
	appendBinaryStringInfo(&reader->whole_text, reader->piece.start,
						   (int) dg_span_length(reader->piece));
}

static void
add_text(void *state, const xmlChar *characters, int count)
{
	XmlReader *reader = state;
	DgSpan text = {(const char *) characters, (const char *) characters + count};
	const Element *element;

	if (has_failed(reader))
		return;
	element = &reader->elements[reader->depth];
	if (needs_whole_text(reader, element))
	{
		reader->piece = text;
		run_guarded(reader, add_piece);
	}
	if (element->has_elements || reader->text_is_string)
		return;
	if (reader->text_length == 0)
		text.start = dg_skip_space(text.start, text.end);

	if (element->node->type == DG_INFERRED_STRING ||
		reader->text_length + dg_span_length(text) > MAX_SCALAR_LENGTH)
		reader->text_is_string = dg_skip_space(text.start, text.end) < text.end;
	else
	{
		memcpy(reader->text + reader->text_length, text.start, dg_span_length(text));
		reader->text_length += dg_span_length(text);
	}
}

static void
note_element_value(XmlReader *reader)
{
	Element *element = &reader->elements[reader->depth];
	DgSpan text = dg_span_trim(dg_span_of(reader->whole_text.data));

	element->is_nil |= needs_whole_text(reader, element) && dg_is_null_value(reader->outline, text);
	if (element->is_nil)
		dg_note_null(reader->outline, element->node, "");
	else if (element->node->wants_values)
		dg_note_value(reader->outline, element->node, text, element->line);
}

static void
end_element(void *state, const xmlChar *local_name pg_attribute_unused(),
			const xmlChar *prefix pg_attribute_unused(), const xmlChar *uri pg_attribute_unused())
{
	XmlReader *reader = state;
	Element *element;
	DgInferred type;

	if (has_failed(reader))
		return;
	element = &reader->elements[reader->depth];
	if (element->is_nil || needs_whole_text(reader, element))
		run_guarded(reader, note_element_value);
	reader->depth--;
	if (element->has_elements)
		type = DG_INFERRED_OBJECT;
	else if (element->is_nil)
		type = DG_INFERRED_NULL;
	else if (reader->text_is_string)
		type = DG_INFERRED_STRING;
	else
		type = dg_infer_styled_scalar((DgSpan){reader->text, reader->text + reader->text_length},
									  DG_SPELLING_PLAIN, &element->node->facts.date_styles);
	if (type != DG_INFERRED_NULL)
		open_element(element);
	else if (element->is_open)
		element->node->empty_instances++;
	dg_outline_note_type(reader->outline, element->node, type);
}

/* False if the parser failed, or never started. */
static bool
parse(XmlReader *reader)
{
	xmlSAXHandler events = {
		.initialized = XML_SAX2_MAGIC,
		.startElementNs = start_element,
		.endElementNs = end_element,
		.characters = add_text,
		.ignorableWhitespace = add_text,
		.cdataBlock = add_text,
		.getEntity = find_entity,
		.processingInstruction = skip_instruction,
		/* The error is const only from libxml2 2.12 on. */
		.serror = (xmlStructuredErrorFunc) keep_syntax_error,
	};
	PgXmlErrorContext *errors = pg_xml_init(PG_XML_STRICTNESS_WELLFORMED);
	xmlParserCtxtPtr parser =
		xmlCreateIOParserCtxt(&events, reader, supply_bytes, NULL, reader, XML_CHAR_ENCODING_NONE);
	bool succeeded = false;

	reader->lacks_memory |= parser == NULL;
	if (parser != NULL)
	{
		reader->parser = parser;

		/* The bytes are UTF-8 by now, and our own limits stand in for libxml2's. */
		xmlCtxtUseOptions(parser, XML_PARSE_NONET | XML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
		succeeded = xmlParseDocument(parser) == 0;
		xmlFreeParserCtxt(parser);
	}
	pg_xml_done(errors, true);
	return succeeded;
}

void
dg_read_xml(const DgDocument *document, DgOutline *outline)
{
	XmlReader *reader = palloc0(sizeof(XmlReader));
	bool succeeded;

	dg_xml_check_attributes(document);
	reader->has_doctype = dg_xml_find_doctype(document, &reader->withheld);
	reader->outline = outline;
	reader->context = CurrentMemoryContext;
	reader->has_null_values = outline->reading->null_values.count > 0;
	initStringInfo(&reader->whole_text);
	reader->elements = palloc((outline->limits.max_depth + 1) * sizeof(Element));
	reader->elements[0] = (Element){.node = &outline->root};

	/* XML allows nothing before its declaration, but templates often leave a blank line there. */
	reader->unread = (DgSpan){dg_skip_space(document->start, document->end), document->end};
	reader->lines_before = dg_line_number(document->file_start, reader->unread.start) - 1;
	reader->withheld_line = SIZE_MAX;
	if (reader->withheld.start < document->end)
		reader->withheld_line = dg_line_number(document->file_start, reader->withheld.start);
	reader->withheld_lines = dg_line_number(reader->withheld.start, reader->withheld.end) - 1;

	/* libxml2 would skip a mark there, and then meet a DOCTYPE that was not screened. */
	if (!dg_span_starts_with(reader->unread, "<"))
		dg_malformed(document, reader->unread.start, "expected an element");

	succeeded = parse(reader);
	if (reader->own_error != NULL)
		ReThrowError(reader->own_error);
	if (reader->lacks_memory)
		dg_fail(DG_OUT_OF_MEMORY, "out of memory while reading XML");
	if (reader->syntax_error != NULL)
		dg_fail(DG_MALFORMED, "malformed %s at line %zu: %s", document->label,
				line_in_file(reader, reader->syntax_error_line), reader->syntax_error);

	/* Some versions of libxml2 report nothing after 100 errors, even of those that we pass over. */
	if (!succeeded)
		dg_fail(DG_MALFORMED, "malformed %s, after many errors in its namespaces", document->label);
}

#else

void
dg_read_xml(const DgDocument *document pg_attribute_unused(),
			DgOutline *outline pg_attribute_unused())
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot read XML, because the server was built without libxml"));
}

#endif
