/* Reads XML: a path for each element and attribute, whatever its namespace. */
#include "postgres.h"

#include "document/formats.h"
#include "document/scalar.h"

#ifdef USE_LIBXML

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "document/values.h"
#include "document/xml_parser.h"

#define SCHEMA_INSTANCE "http://www.w3.org/2001/XMLSchema-instance"

/* Longer text is a string without being looked at. */
#define MAX_SCALAR_LENGTH 4096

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
	DgXmlParser parser;
	bool has_null_values;

	Element *elements; /* from the top level down to the current one */
	int depth;

	/* The start tag that is being read. */
	const xmlChar *name;
	const xmlChar *prefix;
	const xmlChar *uri;
	const xmlChar **attributes;
	int attribute_count;
	const xmlChar **namespaces; /* a prefix and a URI for each */
	int namespace_count;

	/* The current element's text, which comes in pieces. */
	char text[MAX_SCALAR_LENGTH];
	size_t text_length;
	bool text_is_string;
	StringInfoData whole_text; /* only where its type is not all that is wanted */
	DgSpan piece;
} XmlReader;

/* These tell a validator what to do, and are no more structure than a namespace's prefix is. */
static const char *const validator_hints[] = {"nil", "schemaLocation", "noNamespaceSchemaLocation"};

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

	if (parent->node->is_map)
		dg_xml_count_key(&reader->parser, (const char *) local_name);
	else if (colon != NULL)
		dg_xml_count_name(&reader->parser, (const char *) local_name);
	open_element(parent);
	return dg_outline_child(reader->parser.outline, parent->node, step, name, strlen(name));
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
	if (reader->prefix != NULL && reader->uri == NULL)
		dg_xml_count_name(&reader->parser, (const char *) reader->prefix);
	for (int i = 0; i < 2 * reader->namespace_count; i++)
		dg_xml_count_name(&reader->parser, (const char *) reader->namespaces[i]);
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
	if (text.start == text.end ||
		(reader->has_null_values && dg_is_null_value(reader->parser.outline, dg_span_trim(text))))
	{
		dg_note_null(reader->parser.outline, node, "");
		return;
	}
	if (node->wants_values)
		dg_note_value(reader->parser.outline, node, with_ampersands(reader, text),
					  dg_xml_line(&reader->parser));
	dg_outline_note_text(reader->parser.outline, node, text, DG_SPELLING_PLAIN);
}

static bool
needs_whole_text(const XmlReader *reader, const Element *element)
{
	return (element->node->wants_values || reader->has_null_values) && !element->has_elements;
}

static void
read_start_tag(DgXmlParser *parser)
{
	XmlReader *reader = (XmlReader *) parser;
	Element *parent = &reader->elements[reader->depth];
	Element *element = parent + 1;
	const xmlChar **attribute = reader->attributes;

	dg_outline_check_depth(reader->parser.outline, ++reader->depth);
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
		element->line = dg_xml_line(&reader->parser);
	}
}

static void
start_element(void *state, const xmlChar *local_name, const xmlChar *prefix, const xmlChar *uri,
			  int namespace_count, const xmlChar **namespaces, int attribute_count,
			  int defaulted_count pg_attribute_unused(), const xmlChar **attributes)
{
	XmlReader *reader = state;

	reader->name = local_name;
	reader->prefix = prefix;
	reader->uri = uri;
	reader->attributes = attributes;
	reader->attribute_count = attribute_count;
	reader->namespaces = namespaces;
	reader->namespace_count = namespace_count;
	dg_xml_guard(&reader->parser, read_start_tag);
}

static void
add_piece(DgXmlParser *parser)
{
	XmlReader *reader = (XmlReader *) parser;

	appendBinaryStringInfo(&reader->whole_text, reader->piece.start,
						   (int) dg_span_length(reader->piece));
}

static void
add_text(void *state, const xmlChar *characters, int count)
{
	XmlReader *reader = state;
	DgSpan text = {(const char *) characters, (const char *) characters + count};
	const Element *element;

	if (dg_xml_has_failed(&reader->parser))
		return;
	element = &reader->elements[reader->depth];
	if (needs_whole_text(reader, element))
	{
		reader->piece = text;
		dg_xml_guard(&reader->parser, add_piece);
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
note_element_value(DgXmlParser *parser)
{
	XmlReader *reader = (XmlReader *) parser;
	Element *element = &reader->elements[reader->depth];
	DgSpan text = dg_span_trim(dg_span_of(reader->whole_text.data));

	element->is_nil |= needs_whole_text(reader, element) &&
					   (text.start == text.end || dg_is_null_value(reader->parser.outline, text));
	if (element->is_nil)
		dg_note_null(reader->parser.outline, element->node, "");
	else if (element->node->wants_values)
		dg_note_value(reader->parser.outline, element->node, text, element->line);
}

static void
end_element(void *state, const xmlChar *local_name pg_attribute_unused(),
			const xmlChar *prefix pg_attribute_unused(), const xmlChar *uri pg_attribute_unused())
{
	XmlReader *reader = state;
	Element *element;
	DgInferred type;

	if (dg_xml_has_failed(&reader->parser))
		return;
	element = &reader->elements[reader->depth];
	if (element->is_nil || needs_whole_text(reader, element))
		dg_xml_guard(&reader->parser, note_element_value);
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
	element->node->facts.has_nulls |= type == DG_INFERRED_NULL;
	dg_outline_note_type(reader->parser.outline, element->node, type);
}

void
dg_read_xml(const DgDocument *document, DgOutline *outline)
{
	XmlReader *reader = palloc0(sizeof(XmlReader));
	xmlSAXHandler events = {
		.startElementNs = start_element,
		.endElementNs = end_element,
		.characters = add_text,
		.ignorableWhitespace = add_text,
		.cdataBlock = add_text,
	};

	reader->has_null_values = outline->reading->null_values.count > 0;
	initStringInfo(&reader->whole_text);
	reader->elements = palloc((outline->limits.max_depth + 1) * sizeof(Element));
	reader->elements[0] = (Element){.node = &outline->root};
	dg_xml_parse(&reader->parser, document, outline, events);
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
