/*
 * Reads ASC X12 interchanges.
 *
 * Control counts are not checked, but every envelope must be closed: that is how a file that was
 * cut off shows.
 */
#include <string.h>

#include "document/formats.h"
#include "document/values.h"
#include "document/x12_scanner.h"

#define ISA_ELEMENTS 16
#define ISA_REPETITION 11
#define ISA_VERSION 12
#define FIRST_VERSION_WITH_REPETITION "00402"
#define GS_VERSION 8
#define IEA_CONTROL_NUMBER 2
#define MAX_POSITION 99
#define MAX_CODE_LENGTH 3
#define MAX_VERSIONS_LENGTH 128

/* A path's last step, such as "N1[ST]" or "CLM05-1". */
typedef struct Name
{
	char text[16];
	size_t length;
} Name;

typedef struct X12Reader
{
	const DgDocument *document;
	DgOutline *outline;
	DgX12Scanner scanner;
	const char *segment_start;
	const char *text_start; /* of what is not yet known to be valid text */
	DgLineCounter lines;

	bool in_interchange;
	bool in_group;
	DgX12Value group_version;
	DgPathNode *set; /* the open transaction set, or NULL */
} X12Reader;

/* Segments that are told apart by their first element. */
static const char *const qualified_segments[] = {
	"N1", "NM1", "N9", "REF", "DTM", "DTP", "G62", "PER", "AMT", "QTY",
};

static void
fail(const X12Reader *reader, const char *reason)
{
	dg_malformed(reader->document, reader->segment_start, reason);
}

static bool
is_word(const DgX12Value *value)
{
	for (size_t i = 0; i < value->length; i++)
		if (!dg_is_alphanumeric(value->text[i]))
			return false;
	return value->length > 0;
}

static bool
is_code(const DgX12Value *value)
{
	return value->length <= MAX_CODE_LENGTH && is_word(value);
}

/* For a code of two or three characters. A value's text is padded with zeros. */
static inline bool
is(const DgX12Value *value, const char *code)
{
	return value->text[0] == code[0] && value->text[1] == code[1] && value->text[2] == code[2] &&
		   value->text[3] == '\0';
}

static void
append(Name *name, const char *text, size_t length)
{
	memcpy(name->text + name->length, text, length);
	name->length += length;
}

static Name
name_of(const DgX12Value *code)
{
	Name name = {.length = code->length};

	memcpy(name.text, code->text, MAX_CODE_LENGTH);
	return name;
}

static Name
with_position(const X12Reader *reader, Name name, int position, bool is_component)
{
	if (position > MAX_POSITION)
		fail(reader, "a segment has more than 99 elements or components; is a terminator missing?");
	if (is_component)
		name.text[name.length++] = '-';
	if (!is_component || position >= 10)
		name.text[name.length++] = (char) ('0' + position / 10);
	name.text[name.length++] = (char) ('0' + position % 10);
	return name;
}

static DgPathNode *
open_child(const X12Reader *reader, DgPathNode *parent, Name name, DgInferred type)
{
	DgPathNode *node =
		dg_outline_child(reader->outline, parent, DG_STEP_VERBATIM, name.text, name.length);

	dg_outline_note_type(reader->outline, node, type);
	dg_path_node_open(node);
	return node;
}

/*
 * A simple element is a composite of one component. Components get paths only once a later one is
 * seen, and the first is then known to have been in every instance before.
 */
static DgPathNode *
note_component(const X12Reader *reader, DgPathNode *element, Name name, int position,
			   bool had_first)
{
	if (element->first_child == NULL)
	{
		if (position == 1)
			return element;
		if (had_first || element->instances > 1)
		{
			DgPathNode *first = open_child(reader, element, with_position(reader, name, 1, true),
										   DG_INFERRED_STRING);

			first->occurrences = element->instances - (had_first ? 0 : 1);
		}
	}
	return open_child(reader, element, with_position(reader, name, position, true),
					  DG_INFERRED_STRING);
}

static DgSpan
as_utf8(const X12Reader *reader, DgSpan bytes)
{
	return reader->document->decode ? reader->document->decode(reader->document, bytes) : bytes;
}

/* For the value that the scanner has just taken from start. Padding and wrapping are left out. */
static void
note_value(X12Reader *reader, DgPathNode *node, const char *start, DgX12Delimiter ended_by)
{
	DgSpan bytes = {start, reader->scanner.at};
	DgSpan text;
	DgBuffer joined = {0};

	if (ended_by != DG_X12_END && !dg_is_line_end(bytes.end[-1]))
		bytes.end -= dg_span_length(reader->scanner.delimiters[ended_by]);
	text = as_utf8(reader, bytes);
	dg_buffer_add(&joined, "");
	for (const char *at = text.start; at < text.end; at++)
		if (!dg_is_line_end(*at))
			dg_buffer_append(&joined, at, 1);
	dg_note_value(reader->outline, node, dg_span_trim(dg_span_of(joined.data)),
				  dg_line_of(&reader->lines, start));
	dg_free(joined.data);
	if (text.start != bytes.start)
		dg_free((void *) text.start);
}

/* Reads one element, or one repeat of it. */
static DgX12Delimiter
read_element(X12Reader *reader, DgPathNode *segment, Name id, int position)
{
	DgPathNode *element = NULL;
	bool had_first = false;

	for (int component = 1;; component++)
	{
		const char *start = reader->scanner.at;
		DgX12Value value = dg_x12_take_value(&reader->scanner);

		if (value.length > 0)
		{
			Name name = with_position(reader, id, position, false);
			DgPathNode *node;

			if (element == NULL)
				element = open_child(reader, segment, name, DG_INFERRED_STRING);
			had_first |= component == 1;
			node = note_component(reader, element, name, component, had_first);
			if (node->wants_values)
				note_value(reader, node, start, value.ended_by);
		}
		if (value.ended_by != DG_X12_COMPONENT)
			return value.ended_by;
		dg_checkpoint();
	}
}

/* Fails unless what has been read since the last binary data is text in the file's encoding. */
static void
require_text_up_to(X12Reader *reader, const char *end)
{
	DgSpan text = as_utf8(reader, (DgSpan){reader->text_start, end});

	if (text.start != reader->text_start)
		dg_free((void *) text.start);
}

/* BIN01 and BDS02 count the bytes of the next element, which may be any bytes at all. */
static DgX12Delimiter
read_binary(X12Reader *reader, DgPathNode *segment, Name id, int position)
{
	DgX12Value count = dg_x12_take_value(&reader->scanner);
	size_t length = 0;

	for (size_t i = 0; i < count.length; i++)
	{
		if (!dg_is_digit(count.text[i]))
			fail(reader, "the length of binary data is not a number");
		length = 10 * length + (size_t) (count.text[i] - '0');
	}
	if (count.ended_by != DG_X12_ELEMENT ||
		length > (size_t) (reader->document->end - reader->scanner.at))
		fail(reader, "binary data is shorter than its segment says");
	require_text_up_to(reader, reader->scanner.at);
	reader->text_start = reader->scanner.at += length;
	open_child(reader, segment, with_position(reader, id, position, false), DG_INFERRED_STRING);
	open_child(reader, segment, with_position(reader, id, position + 1, false), DG_INFERRED_STRING);
	return dg_x12_take_value(&reader->scanner).ended_by;
}

static Name
segment_name(X12Reader *reader, const DgX12Value *id)
{
	Name name = name_of(id);

	for (int i = 0; id->ended_by == DG_X12_ELEMENT && i < DG_LENGTH(qualified_segments); i++)
		if (is(id, qualified_segments[i]))
		{
			DgX12Value qualifier = dg_x12_peek_element(&reader->scanner, 1);

			/* Anything longer than a code is data, which must not reach a path. */
			if (is_code(&qualifier))
			{
				append(&name, "[", 1);
				append(&name, qualifier.text, qualifier.length);
				append(&name, "]", 1);
			}
			break;
		}
	return name;
}

static void
read_elements(X12Reader *reader, DgPathNode *parent, const DgX12Value *id)
{
	DgPathNode *segment = open_child(reader, parent, segment_name(reader, id), DG_INFERRED_OBJECT);
	DgX12Delimiter ended_by = id->ended_by;
	int count_position = is(id, "BIN") ? 1 : is(id, "BDS") ? 2 : 0;
	int position = 0;

	while (ended_by < DG_X12_SEGMENT)
	{
		if (ended_by == DG_X12_ELEMENT && position + 1 == count_position)
		{
			ended_by = read_binary(reader, segment, name_of(id), count_position);
			position += 2;
			continue;
		}
		if (ended_by == DG_X12_REPETITION)
			dg_checkpoint();
		else if (position <= MAX_POSITION)
			position++;
		ended_by = read_element(reader, segment, name_of(id), position);
	}
}

static DgX12Scanner
scanner_at(const DgDocument *document, const char *at)
{
	return (DgX12Scanner){.at = at,
						  .end = document->end,
						  .has_one_byte_characters = document->has_one_byte_characters};
}

/* Elements are counted and not measured, since senders leave out the padding. */
static void
read_isa(X12Reader *reader)
{
	Name id = {"ISA", 3};
	DgPathNode *segment = open_child(reader, &reader->outline->root, id, DG_INFERRED_OBJECT);
	DgSpan repetition = {0};
	DgSpan component;
	bool has_repetition = false;

	reader->scanner = scanner_at(reader->document, reader->scanner.at);
	if (!dg_x12_set_delimiter(&reader->scanner, DG_X12_ELEMENT,
							  dg_x12_take_character(&reader->scanner)))
		fail(reader, "ISA is not followed by an element separator");

	for (int position = 1; position < ISA_ELEMENTS; position++)
	{
		const char *start = reader->scanner.at;
		DgPathNode *element;
		DgX12Value value;

		if (position == ISA_REPETITION)
			repetition = dg_x12_take_character(&reader->scanner);
		reader->scanner.at = start;
		value = dg_x12_take_value(&reader->scanner);
		if (value.ended_by != DG_X12_ELEMENT)
			fail(reader, "the ISA segment has fewer than 16 elements");
		if (position == ISA_VERSION)
			has_repetition = strcmp(value.text, FIRST_VERSION_WITH_REPETITION) >= 0;
		if (value.length == 0)
			continue;
		element = open_child(reader, segment, with_position(reader, id, position, false),
							 DG_INFERRED_STRING);
		if (element->wants_values)
			note_value(reader, element, start, value.ended_by);
	}

	/* Senders that use no composites put anything in ISA16, or nothing. */
	component = dg_x12_take_character(&reader->scanner);
	open_child(reader, segment, with_position(reader, id, ISA_ELEMENTS, false), DG_INFERRED_STRING);
	if (dg_x12_can_delimit(component) && reader->scanner.at < reader->document->end)
	{
		const char *next = dg_skip_space(reader->scanner.at, reader->document->end);

		if (next == reader->scanner.at && dg_is_alphanumeric(*next))
			reader->scanner.at = component.start;
	}
	if (!dg_x12_read_terminator(&reader->scanner))
		fail(reader, "the ISA segment has no terminator after its 16 elements");
	dg_x12_set_delimiter(&reader->scanner, DG_X12_COMPONENT, component);
	if (has_repetition)
		dg_x12_set_delimiter(&reader->scanner, DG_X12_REPETITION, repetition);
	reader->in_interchange = true;
}

static void
start_interchange(X12Reader *reader)
{
	for (const char *letter = "ISA"; *letter != '\0'; letter++)
	{
		DgSpan character = dg_x12_take_character(&reader->scanner);

		if (dg_span_length(character) != 1 || *character.start != *letter)
			fail(reader, "expected an ISA segment");
	}
	read_isa(reader);
}

static void
start_set(X12Reader *reader, const DgX12Value *id)
{
	DgX12Value code =
		id->ended_by == DG_X12_ELEMENT ? dg_x12_peek_element(&reader->scanner, 1) : (DgX12Value){0};
	const DgX12Value *version = &reader->group_version;
	DgPathNode *set;

	if (code.length != MAX_CODE_LENGTH || strspn(code.text, "0123456789") != code.length)
		fail(reader, "ST01 is not the three digits of a transaction set");
	set = open_child(reader, &reader->outline->root, name_of(&code), DG_INFERRED_OBJECT);
	reader->set = set;

	if (!is_word(version))
		return;
	if (set->format_version == NULL)
		set->format_version = dg_copy(version->text, version->length);
	else if (strlen(set->format_version) < MAX_VERSIONS_LENGTH)
		set->format_version = dg_format_versions_merge(set->format_version, version->text);
}

static bool
is_envelope(const DgX12Value *id)
{
	return is(id, "ST") || is(id, "GS") || is(id, "GE") || is(id, "IEA") || is(id, "ISA");
}

/* Follows the envelopes, for a segment outside any transaction set. */
static void
enter_or_leave(X12Reader *reader, const DgX12Value *id)
{
	if (is(id, "ISA"))
		fail(reader, "an interchange has no IEA segment before the next ISA");
	if (reader->in_group && (is(id, "GS") || is(id, "IEA")))
		fail(reader, "a functional group has no GE segment");
	if (is(id, "SE"))
		fail(reader, "an SE segment has no ST before it");

	if (is(id, "ST"))
		start_set(reader, id);
	else if (is(id, "IEA"))
		reader->in_interchange = false;
	else if (is(id, "GS") || is(id, "GE"))
	{
		reader->in_group = is(id, "GS");
		reader->group_version = reader->in_group && id->ended_by == DG_X12_ELEMENT
									? dg_x12_peek_element(&reader->scanner, GS_VERSION)
									: (DgX12Value){0};
	}
}

static void
read_segment(X12Reader *reader)
{
	DgX12Value id = dg_x12_take_value(&reader->scanner);

	if (id.length == 0 && id.ended_by >= DG_X12_SEGMENT)
		return;
	if (id.ended_by == DG_X12_END)
		fail(reader, "the document ends inside a segment");
	if (!is_code(&id) || id.length < 2 || !dg_is_letter(id.text[0]) || id.ended_by < DG_X12_ELEMENT)
		fail(reader, "expected a segment identifier");

	/* The last terminator may be missing, so a cut inside IEA shows only by what it took. */
	if (id.ended_by == DG_X12_ELEMENT && is(&id, "IEA") &&
		dg_x12_is_cut_before(&reader->scanner, IEA_CONTROL_NUMBER))
		fail(reader, "the document ends inside a segment");

	if (reader->set == NULL)
		enter_or_leave(reader, &id);
	else if (is_envelope(&id))
		fail(reader, "a transaction set has no SE segment");
	read_elements(reader, reader->set ? reader->set : &reader->outline->root, &id);
	if (is(&id, "SE"))
		reader->set = NULL;
}

void
dg_read_x12(const DgDocument *document, DgOutline *outline)
{
	X12Reader reader = {.document = document,
						.outline = outline,
						.scanner = scanner_at(document, document->start),
						.text_start = document->start,
						.lines = {.at = document->file_start}};

	dg_path_node_open(&outline->root);
	while ((reader.scanner.at = dg_skip_space(reader.scanner.at, document->end)) < document->end)
	{
		dg_checkpoint();
		reader.segment_start = reader.scanner.at;
		if (reader.in_interchange)
			read_segment(&reader);
		else
			start_interchange(&reader);
	}
	require_text_up_to(&reader, document->end);
	if (reader.in_interchange)
		dg_malformed(document, document->end, "the document ends before its IEA segment");
}
