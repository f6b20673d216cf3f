/* Splits X12 into values. */
#include "document/x12_scanner.h"

#include <string.h>

static DgX12Delimiter
take_delimiter(DgX12Scanner *scanner)
{
	size_t left = (size_t) (scanner->end - scanner->at);

	if (scanner->lines_are_segments && dg_is_line_end(*scanner->at))
	{
		scanner->at++;
		return DG_X12_SEGMENT;
	}
	for (int kind = DG_X12_SEGMENT; kind >= DG_X12_COMPONENT; kind--)
	{
		DgSpan delimiter = scanner->delimiters[kind];
		size_t length = dg_span_length(delimiter);

		if (length > 0 && *scanner->at == *delimiter.start &&
			(length == 1 || (length <= left && memcmp(scanner->at, delimiter.start, length) == 0)))
		{
			scanner->at += length;
			return (DgX12Delimiter) kind;
		}
	}
	return DG_X12_END;
}

DgX12Value
dg_x12_take_value(DgX12Scanner *scanner)
{
	DgX12Value value = {.ended_by = DG_X12_END};

	for (; scanner->at < scanner->end; scanner->at++)
	{
		char c = *scanner->at;

		if (scanner->starts_delimiter[(unsigned char) c] &&
			(value.ended_by = take_delimiter(scanner)) != DG_X12_END)
			break;
		if (value.length < DG_X12_KEPT_BYTES && !dg_is_space(c))
			value.text[value.length++] = c;
	}
	return value;
}

DgX12Value
dg_x12_peek_element(DgX12Scanner *scanner, int position)
{
	const char *start = scanner->at;
	DgX12Value value = dg_x12_take_value(scanner);

	while (position > 1 && value.ended_by < DG_X12_SEGMENT)
	{
		dg_checkpoint();
		position -= value.ended_by == DG_X12_ELEMENT;
		value = dg_x12_take_value(scanner);
	}
	scanner->at = start;
	return position == 1 ? value : (DgX12Value){0};
}

bool
dg_x12_is_cut_before(DgX12Scanner *scanner, int position)
{
	const char *start = scanner->at;
	DgX12Value value = dg_x12_take_value(scanner);

	for (; position > 1 && value.ended_by == DG_X12_ELEMENT; position--)
		value = dg_x12_take_value(scanner);
	scanner->at = start;
	return value.ended_by == DG_X12_END && (position > 1 || value.length == 0);
}

DgSpan
dg_x12_take_character(DgX12Scanner *scanner)
{
	const char *end = scanner->end;
	DgSpan character;

	while (scanner->at < end && dg_is_line_end(*scanner->at))
		scanner->at++;
	character.start = scanner->at;
	if (scanner->at < end)
		scanner->at++;

	/* UTF-8's continuation bytes */
	while (!scanner->has_one_byte_characters && scanner->at < end && (*scanner->at & 0xC0) == 0x80)
		scanner->at++;
	character.end = scanner->at;
	return character;
}

bool
dg_x12_can_delimit(DgSpan character)
{
	return dg_span_length(character) > 0 && !dg_is_alphanumeric(*character.start) &&
		   *character.start != ' ';
}

static bool
is_delimiter(const DgX12Scanner *scanner, DgSpan character)
{
	for (int kind = DG_X12_COMPONENT; kind <= DG_X12_SEGMENT; kind++)
		if (dg_span_length(scanner->delimiters[kind]) == dg_span_length(character) &&
			memcmp(scanner->delimiters[kind].start, character.start, dg_span_length(character)) ==
				0)
			return true;
	return false;
}

bool
dg_x12_set_delimiter(DgX12Scanner *scanner, DgX12Delimiter kind, DgSpan character)
{
	if (!dg_x12_can_delimit(character) || is_delimiter(scanner, character))
		return false;
	scanner->delimiters[kind] = character;
	scanner->starts_delimiter[(unsigned char) *character.start] = true;
	return true;
}

bool
dg_x12_read_terminator(DgX12Scanner *scanner)
{
	const char *end = scanner->end;
	const char *after_isa = scanner->at;
	const char *next = dg_skip_space(after_isa, end);

	scanner->at = next;
	if (dg_x12_set_delimiter(scanner, DG_X12_SEGMENT, dg_x12_take_character(scanner)))
		return true;
	if (dg_line_at(after_isa, next).end == next)
		return false;
	scanner->at = next;
	scanner->lines_are_segments = true;
	scanner->starts_delimiter['\n'] = scanner->starts_delimiter['\r'] = true;
	return true;
}
