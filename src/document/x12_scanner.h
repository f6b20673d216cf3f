/*
 * Splits X12 into values, by the delimiters that an ISA segment declares.
 *
 * Unless a line end is the segment terminator, line ends mean nothing anywhere, which is what
 * undoes wrapping at a fixed width.
 */
#ifndef DG_X12_SCANNER_H
#define DG_X12_SCANNER_H

#include "document/reader.h"

#define DG_X12_KEPT_BYTES 15

/* In order of how much they end. */
typedef enum DgX12Delimiter
{
	DG_X12_COMPONENT,
	DG_X12_REPETITION,
	DG_X12_ELEMENT,
	DG_X12_SEGMENT,
	DG_X12_END
} DgX12Delimiter;

/* The start of a value: enough for an identifier, a qualifier or a version. */
typedef struct DgX12Value
{
	char text[DG_X12_KEPT_BYTES + 1]; /* without white space */
	size_t length;
	DgX12Delimiter ended_by;
} DgX12Value;

typedef struct DgX12Scanner
{
	const char *at;
	const char *end;
	DgSpan delimiters[DG_X12_END]; /* empty where there is none */
	bool starts_delimiter[256];
	bool lines_are_segments;
	bool has_one_byte_characters; /* and not UTF-8 */
} DgX12Scanner;

/* Reads up to the next delimiter, and past it. */
extern DgX12Value dg_x12_take_value(DgX12Scanner *scanner);

/* The first value of the element at this position of the rest of the segment. */
extern DgX12Value dg_x12_peek_element(DgX12Scanner *scanner, int position);

/* Does the document end before this element of the rest of the segment has a value? */
extern bool dg_x12_is_cut_before(DgX12Scanner *scanner, int position);

/* The next character that is not a line end; empty at the end of the document. */
extern DgSpan dg_x12_take_character(DgX12Scanner *scanner);

extern bool dg_x12_can_delimit(DgSpan character);

/* False, and nothing is set, if the character cannot be one or is one already. */
extern bool dg_x12_set_delimiter(DgX12Scanner *scanner, DgX12Delimiter kind, DgSpan character);

/*
 * What follows ISA16 ends segments. A line end does only if no terminator comes after it. False if
 * there is neither.
 */
extern bool dg_x12_read_terminator(DgX12Scanner *scanner);

#endif
