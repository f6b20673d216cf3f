/*
 * Turns libyaml's events into a tree.
 *
 * Aliases are shared and not copied, but count against the limits as if they were copied. So any
 * walk of the tree is bounded, however the file nests them.
 */
#include "postgres.h"

#include <yaml.h>

#include "mb/pg_wchar.h"

#include "core/support/map.h"
#include "exchange/yaml/parse.h"

/* libyaml takes quadratic time over these, and cannot be cancelled meanwhile. */
#define MAX_TAG_DIRECTIVES 1000

/* Long text counts as several nodes, or aliases could multiply it freely. */
#define BYTES_PER_NODE 64

/* A node, with its height once aliases are expanded. */
typedef struct Subtree
{
	DgYaml *root;
	int levels;
} Subtree;

typedef struct Reader
{
	yaml_parser_t parser;
	yaml_event_t event;
	const char *input;
	DgMap anchors; /* of Subtree; only finished ones, so that there can be no cycle */
	int nodes;
} Reader;

static int
event_line(const Reader *reader)
{
	return (int) reader->event.start_mark.line + 1;
}

static bool
is_indented_with_tab(const char *text, int line)
{
	for (; line > 1 && *text != '\0'; text++)
		line -= *text == '\n';
	return text[strspn(text, " ")] == '\t';
}

static __attribute__((__noreturn__)) void
report_problem(const Reader *reader)
{
	const yaml_parser_t *parser = &reader->parser;
	int line = (int) parser->problem_mark.line + 1;
	bool is_at_tab =
		parser->error == YAML_SCANNER_ERROR && is_indented_with_tab(reader->input, line);

	if (parser->error == YAML_MEMORY_ERROR)
		dg_fail(DG_OUT_OF_MEMORY, "out of memory while reading YAML");

	/* A bad character comes with an offset alone. */
	if (parser->error == YAML_READER_ERROR)
		for (size_t i = 0; i < parser->problem_offset; i++)
			line += reader->input[i] == '\n';
	ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("invalid YAML at line %d: %s", line, parser->problem),
			parser->context ? errdetail("It was found %s that starts at line %d.", parser->context,
										(int) parser->context_mark.line + 1)
							: 0,
			is_at_tab ? errhint("Indent with spaces, not tabs.") : 0);
}

static yaml_event_type_t
next_event(Reader *reader)
{
	dg_checkpoint();
	yaml_event_delete(&reader->event);
	if (!yaml_parser_parse(&reader->parser, &reader->event))
		report_problem(reader);
	return reader->event.type;
}

static void
count(Reader *reader, int nodes, int levels)
{
	reader->nodes += nodes;
	if (levels > DG_YAML_MAX_LEVELS)
		dg_fail(DG_PAST_LIMIT, "YAML at line %d is nested deeper than %d levels",
				event_line(reader), DG_YAML_MAX_LEVELS);
	if (reader->nodes > DG_YAML_MAX_NODES)
		dg_fail(DG_PAST_LIMIT, "YAML has more than %d nodes by line %d, with its aliases expanded",
				DG_YAML_MAX_NODES, event_line(reader));
}

static void
read_scalar(Reader *reader, DgYaml *node)
{
	static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
	const char *text = (const char *) reader->event.data.scalar.value;
	size_t length = reader->event.data.scalar.length;

	count(reader, (int) (length / BYTES_PER_NODE), 0);
	if (strlen(text) != length)
		dg_fail(DG_MALFORMED, "invalid YAML at line %d: text cannot hold a zero byte", node->line);
	node->text = pg_any_to_server(pstrdup(text), (int) length, PG_UTF8);
	node->is_plain = reader->event.data.scalar.plain_implicit;
	for (int i = 0; node->is_plain && i < DG_LENGTH(nulls); i++)
		if (strcmp(text, nulls[i]) == 0)
			node->kind = DG_YAML_NULL;
}

static Subtree
read_alias(Reader *reader, int depth)
{
	const char *anchor = (const char *) reader->event.data.alias.anchor;
	const Subtree *target = dg_map_get(&reader->anchors, anchor);

	if (target == NULL)
		dg_fail(DG_MALFORMED, "invalid YAML at line %d: no finished anchor is called \"%s\"",
				event_line(reader), anchor);
	count(reader, target->root->nodes, depth + target->levels);
	return *target;
}

static Subtree read_node(Reader *reader, int depth);

/* Returns the levels of the deepest child. */
static int
read_children(Reader *reader, DgYaml *node, int depth)
{
	bool is_mapping = node->kind == DG_YAML_MAPPING;
	int levels = 0;

	while (next_event(reader) != (is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
	{
		Subtree child = read_node(reader, depth);

		levels = Max(levels, child.levels);
		if (is_mapping && list_length(node->keys) == list_length(node->values))
			node->keys = lappend(node->keys, child.root);
		else
			node->values = lappend(node->values, child.root);
	}
	dg_yaml_report_repeated_keys(node);
	return levels;
}

static char *
anchor_of(const yaml_event_t *event)
{
	const yaml_char_t *anchor;

	if (event->type == YAML_SCALAR_EVENT)
		anchor = event->data.scalar.anchor;
	else if (event->type == YAML_MAPPING_START_EVENT)
		anchor = event->data.mapping_start.anchor;
	else
		anchor = event->data.sequence_start.anchor;
	return anchor ? pstrdup((const char *) anchor) : NULL;
}

/* Reads the node that the current event starts, which lies inside depth collections. */
static Subtree
read_node(Reader *reader, int depth)
{
	yaml_event_type_t type = reader->event.type;
	int nodes_before = reader->nodes;
	Subtree tree = {0};
	char *anchor;

	if (type == YAML_ALIAS_EVENT)
		return read_alias(reader, depth);

	anchor = anchor_of(&reader->event);
	tree.root = dg_yaml_new(DG_YAML_SCALAR);
	tree.root->line = event_line(reader);
	count(reader, 1, depth + (type != YAML_SCALAR_EVENT));
	if (type == YAML_SCALAR_EVENT)
		read_scalar(reader, tree.root);
	else
	{
		tree.root->kind = type == YAML_MAPPING_START_EVENT ? DG_YAML_MAPPING : DG_YAML_SEQUENCE;
		tree.levels = 1 + read_children(reader, tree.root, depth + 1);
	}
	tree.root->nodes = reader->nodes - nodes_before;
	if (anchor != NULL)
		dg_map_put(&reader->anchors, anchor, memcpy(palloc(sizeof(tree)), &tree, sizeof(tree)));
	return tree;
}

static List *
read_documents(Reader *reader)
{
	List *roots = NIL;

	while (next_event(reader) != YAML_STREAM_END_EVENT)
		if (reader->event.type == YAML_DOCUMENT_START_EVENT)
		{
			next_event(reader);
			roots = lappend(roots, read_node(reader, 0).root);
		}
	return roots;
}

static void
check_tag_directives(const char *text)
{
	int found = 0;

	for (; (text = strstr(text, "%TAG")) != NULL; text++)
		if (++found > MAX_TAG_DIRECTIVES)
			dg_fail(DG_PAST_LIMIT, "YAML has more than %d %%TAG directives", MAX_TAG_DIRECTIVES);
}

List *
dg_yaml_parse(const char *text)
{
	Reader *reader = palloc0(sizeof(Reader));
	List *volatile roots = NIL;

	check_tag_directives(text);
	reader->input = pg_server_to_any(text, (int) strlen(text), PG_UTF8);
	if (!yaml_parser_initialize(&reader->parser))
		dg_fail(DG_OUT_OF_MEMORY, "out of memory while reading YAML");
	PG_TRY();
	{
		yaml_parser_set_input_string(&reader->parser, (const unsigned char *) reader->input,
									 strlen(reader->input));
		roots = read_documents(reader);
	}
	PG_FINALLY();
	{
		yaml_event_delete(&reader->event);
		yaml_parser_delete(&reader->parser);
	}
	PG_END_TRY();
	return roots;
}
