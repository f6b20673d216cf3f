/*
 * Reads .env, .properties and INI files.
 *
 * The three disagree on a few points, so one grammar takes what they share. A section header makes
 * the rest INI. Only a file named *.properties gets that format's looser rules, under which almost
 * any text would pass.
 *
 * Keys hold dots of their own, so each is one step from the top: "section.key" cannot then be
 * listed twice, whichever way it was split.
 */
#include <string.h>

#include "core/support/path.h"
#include "document/formats.h"
#include "document/scalar.h"
#include "document/values.h"

/* Looking up a key compares its section's name too. */
#define MAX_SECTION_LENGTH 1024

typedef struct Value
{
	DgSpan text;
	bool is_string; /* whatever its text looks like */
} Value;

typedef struct KvReader
{
	const DgDocument *document;
	DgOutline *outline;
	bool is_properties;
	const char *at;

	DgBuffer path;		  /* the section and a dot, then the current key */
	size_t prefix_length; /* 0 outside sections */

	/* The last entry of this section, which a later line may continue. */
	DgPathNode *last_key; /* or NULL */
	size_t last_indent;
	Value last_value;
	DgLineCounter lines;
} KvReader;

static bool
is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static bool
starts_with_one_of(DgSpan text, const char *characters)
{
	return text.start < text.end && strchr(characters, *text.start) != NULL;
}

static DgSpan
take_line(KvReader *reader)
{
	DgSpan line = dg_line_at(reader->at, reader->document->end);

	dg_checkpoint();
	reader->at = dg_skip_line_end(line.end, reader->document->end);
	return line;
}

static DgSpan
without_comment(DgSpan text)
{
	for (const char *at = text.start; at < text.end; at++)
		if ((*at == '#' || *at == ';') && at > text.start && is_blank(at[-1]))
			return (DgSpan){text.start, at};
	return text;
}

static bool
is_blank_or_comment(DgSpan text)
{
	text.start = dg_skip_space(text.start, text.end);
	return text.start == text.end || starts_with_one_of(text, "#;");
}

static DgPathNode *
node_at_path(const KvReader *reader)
{
	return dg_outline_child(reader->outline, &reader->outline->root, DG_STEP_VERBATIM,
							reader->path.data, reader->path.length);
}

/* The rest of a key after a map's path is data, dots and all. */
static void
replace_map_key(KvReader *reader)
{
	DgStrings maps = reader->outline->reading->maps;

	for (int i = 0; i < maps.count; i++)
	{
		size_t length = strlen(maps.items[i]);

		/* A section's own name stays whole. */
		if (length + 1 >= reader->prefix_length && length < reader->path.length &&
			memcmp(reader->path.data, maps.items[i], length) == 0 &&
			(length == 0 ? reader->prefix_length == 0 : reader->path.data[length] == '.'))
		{
			reader->path.length = length + (length > 0);
			dg_buffer_add(&reader->path, DG_ANY_KEY);
			return;
		}
	}
}

static void
finish_entry(KvReader *reader)
{
	DgPathNode *key = reader->last_key;
	DgSpan text = reader->last_value.text;

	reader->last_key = NULL;
	if (key == NULL)
		return;
	if (text.start == text.end || dg_is_null_value(reader->outline, text))
	{
		dg_note_null(reader->outline, key, "");
		return;
	}
	if (key->wants_values)
		dg_note_value(reader->outline, key, text, dg_line_of(&reader->lines, text.start));
	if (reader->last_value.is_string)
		dg_outline_note_type(reader->outline, key, DG_INFERRED_STRING);
	else
		dg_outline_note_text(reader->outline, key, text, DG_SPELLING_PLAIN);
}

static void
read_section(KvReader *reader, DgSpan line)
{
	DgSpan name = {line.start + 1, line.start + 1};

	/* A name may hold brackets, as in [*.[ch]]. */
	while (name.end < line.end &&
		   (*name.end != ']' || !is_blank_or_comment((DgSpan){name.end + 1, line.end})))
		name.end++;
	if (name.end == line.end)
		dg_malformed(reader->document, line.start, "a section's name does not end with \"]\"");
	name = dg_span_trim(name);
	if (name.start == name.end)
		dg_malformed(reader->document, line.start, "a section has no name");
	if (dg_span_length(name) > MAX_SECTION_LENGTH)
		dg_fail(DG_PAST_LIMIT, "section at line %zu has a name of more than %d bytes",
				dg_line_number(reader->document->file_start, line.start), MAX_SECTION_LENGTH);

	reader->path.length = 0;
	dg_buffer_append(&reader->path, name.start, dg_span_length(name));
	dg_outline_note_type(reader->outline, node_at_path(reader), DG_INFERRED_OBJECT);
	dg_buffer_add(&reader->path, ".");
	reader->prefix_length = reader->path.length;
}

static DgSpan
without_export(DgSpan line)
{
	size_t length = strlen("export");
	DgSpan rest;

	if (!dg_span_starts_with(line, "export") || dg_span_length(line) == length ||
		!is_blank(line.start[length]))
		return line;
	rest = (DgSpan){dg_skip_space(line.start + length, line.end), line.end};
	return starts_with_one_of(rest, "=:") ? line : rest;
}

static bool
is_escape(const char *at, const char *end)
{
	return *at == '\\' && at + 1 < end && strchr("=: #!\\", at[1]) != NULL;
}

static void
append_key(KvReader *reader, DgSpan key)
{
	const char *run = key.start;

	reader->path.length = reader->prefix_length;
	for (const char *at = key.start; at < key.end; at++)
		if (is_escape(at, key.end))
		{
			dg_buffer_append(&reader->path, run, (size_t) (at - run));
			run = ++at;
		}
	dg_buffer_append(&reader->path, run, (size_t) (key.end - run));
}

static bool
is_key_character(char c)
{
	return dg_is_alphanumeric(c) || c == '_' || c == '-' || c == '.';
}

static bool
is_flag(DgSpan word)
{
	for (const char *at = word.start; at < word.end; at++)
		if (!is_key_character(*at))
			return false;
	return true;
}

/* Puts the line's key on the path, and returns the rest of the line after the separator. */
static DgSpan
take_key(KvReader *reader, DgSpan line)
{
	DgSpan key = {line.start, line.start};
	DgSpan rest = line;

	while (key.end < line.end && *key.end != '=' && *key.end != ':' &&
		   !(reader->is_properties && is_blank(*key.end)))
		key.end += is_escape(key.end, line.end) ? 2 : 1;
	rest.start = dg_skip_space(key.end, line.end);

	if (starts_with_one_of(rest, "=:"))
		rest.start++;
	else if (!reader->is_properties)
	{
		/* In INI a word alone is a flag. Anything else is prose, or a value that lost its quotes.
		 */
		key = dg_span_trim(without_comment(key));
		if (reader->prefix_length == 0 || !is_flag(key))
			dg_malformed(reader->document, line.start, "expected \"=\" or \":\" after a key");
	}
	key = dg_span_trim(key);
	if (key.start == key.end)
		dg_malformed(reader->document, line.start, "a value has no key");
	append_key(reader, key);
	return rest;
}

static const char *
closing_quote(const char *opening, const char *end, bool has_escapes)
{
	for (const char *at = opening + 1; at < end; at++)
	{
		if (*at == *opening)
			return at;
		if (has_escapes && *at == '\\' && at + 1 < end)
			at++;
	}
	return NULL;
}

/* A value that starts with a quote, which may close on a later line. */
static Value
take_quoted(KvReader *reader, DgSpan value)
{
	const char *closing = closing_quote(value.start, value.end, true);

	/* In "C:\data\" the backslash escapes nothing. */
	if (closing == NULL && value.end[-1] == *value.start && dg_span_length(value) > 1)
		closing = value.end - 1;
	if (closing != NULL)
		return is_blank_or_comment((DgSpan){closing + 1, value.end})
				   ? (Value){{value.start + 1, closing}, false}
				   : (Value){value, true};
	if (reader->is_properties)
		return (Value){value, true};

	/* A quote with more text after it opens another value, and does not close this one. */
	closing = closing_quote(value.start, reader->document->end, true);
	reader->at = closing ? closing + 1 : reader->document->end;
	if (closing == NULL || !is_blank_or_comment(take_line(reader)))
		dg_malformed(reader->document, value.start, "a quote is never closed");
	return (Value){{value.start + 1, closing}, true};
}

/* Whether the next line starts with "[" or KEY=, as no continuation plausibly does. */
static bool
next_line_is_an_entry(const KvReader *reader)
{
	DgSpan line = without_export(dg_line_at(reader->at, reader->document->end));
	const char *at = line.start;

	while (at < line.end && is_key_character(*at))
		at++;
	if (at == line.start)
		return starts_with_one_of(line, "[");
	return starts_with_one_of((DgSpan){dg_skip_space(at, line.end), line.end}, "=");
}

/* An odd backslash at a line's end continues it, unless it only ends a Windows path. */
static bool
is_continued(const KvReader *reader, DgSpan line)
{
	const char *at = line.end;

	while (at > line.start && at[-1] == '\\')
		at--;
	return (line.end - at) % 2 == 1 && (reader->is_properties || !next_line_is_an_entry(reader));
}

static Value
take_value(KvReader *reader, DgSpan rest)
{
	DgSpan value = {dg_skip_space(rest.start, rest.end), rest.end};

	if (starts_with_one_of(value, "\"'`") &&
		!(reader->is_properties && is_continued(reader, value)))
		return take_quoted(reader, value);
	if (!is_continued(reader, value))
		return (Value){dg_span_trim(without_comment(rest)), false};
	do
		rest = take_line(reader);
	while (is_continued(reader, rest));
	return (Value){{value.start, rest.end}, true};
}

static void
read_line(KvReader *reader)
{
	DgSpan whole = take_line(reader);
	DgSpan line = dg_span_trim(whole);
	size_t indent = (size_t) (line.start - whole.start);
	DgSpan rest;

	if (line.start == line.end || starts_with_one_of(line, "#;!"))
		return;
	if (reader->prefix_length > 0 && reader->last_key != NULL && indent > reader->last_indent)
	{
		reader->last_value = (Value){{reader->last_value.text.start, line.end}, true};
		return;
	}
	finish_entry(reader);
	if (*line.start == '[' && !reader->is_properties)
		read_section(reader, line);
	else
	{
		rest = take_key(reader, without_export(line));
		replace_map_key(reader);
		reader->last_key = node_at_path(reader);
		reader->last_indent = indent;
		reader->last_value = take_value(reader, rest);
	}
}

void
dg_read_kv(const DgDocument *document, DgOutline *outline)
{
	KvReader reader = {
		.document = document,
		.outline = outline,
		.is_properties = dg_same(document->extension, "properties"),
		.at = document->start,
		.lines = {.at = document->file_start},
	};

	dg_path_node_open(&outline->root);
	while (reader.at < document->end)
		read_line(&reader);
	finish_entry(&reader);
}
