/*
 * Drives libxml2's streaming parser over a document. Only for a server that has libxml.
 *
 * libxml2 allocates with malloc, so no error may jump over its frames. A callback therefore does
 * whatever can fail through dg_xml_guard, which keeps the error and ends the input.
 */
#ifndef DG_XML_PARSER_H
#define DG_XML_PARSER_H

#include <libxml/parser.h>

#include "document/reader.h"

/* The callbacks get its address as their state, so a caller puts it first in a struct of its own.
 */
typedef struct DgXmlParser
{
	DgOutline *outline;
	MemoryContext memory;
	xmlParserCtxtPtr libxml;
	DgSpan unread;
	DgSpan withheld; /* the DOCTYPE's declarations */
	bool has_doctype;

	/* The lines that libxml2 is not given: those before its input, and some from withheld_line. */
	size_t lines_before;
	size_t withheld_lines;
	size_t withheld_line;

	DgMap map_keys;
	DgMap other_names;
	const char *other_name; /* the one to count next */

	ErrorData *own_error;
	bool lacks_memory;
	int syntax_error_line;
	const char *syntax_error;
} DgXmlParser;

/* events has the callbacks for elements and text. Raises whatever error they or libxml2 met. */
extern void dg_xml_parse(DgXmlParser *parser, const DgDocument *document, DgOutline *outline,
						 xmlSAXHandler events);

static inline bool
dg_xml_has_failed(const DgXmlParser *parser)
{
	return parser->own_error != NULL || parser->lacks_memory || parser->syntax_error != NULL;
}

extern void dg_xml_guard(DgXmlParser *parser, void (*work)(DgXmlParser *));

/* These count a name that libxml2 keeps and that is not a path, and fail past a limit. */
extern void dg_xml_count_name(DgXmlParser *parser, const char *name);
extern void dg_xml_count_key(DgXmlParser *parser, const char *key);

/* The line of the file that libxml2 has reached. */
extern size_t dg_xml_line(const DgXmlParser *parser);

#endif
