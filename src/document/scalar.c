/* Tells a scalar's type from its text. */
#include "document/scalar.h"

#include <string.h>

#include "document/cursor.h"
#include "document/dates.h"

#define MINUS_SIGN "\xE2\x88\x92"

/* What may stand between thousands. The last three are a curly apostrophe and two no-break spaces.
 */
static const char *const group_marks[] = {
	",", ".", "'", " ", "\xE2\x80\x99", "\xC2\xA0", "\xE2\x80\xAF",
};

/* As COPY writes them. */
static const struct
{
	const char *text;
	DgInferred type;
} special_values[] = {
	{"\\N", DG_INFERRED_NULL},		  {"NaN", DG_INFERRED_NUMBER},
	{"Infinity", DG_INFERRED_NUMBER}, {"-Infinity", DG_INFERRED_NUMBER},
	{"infinity", DG_INFERRED_DATE},	  {"-infinity", DG_INFERRED_DATE},
};

/* What follows a number's whole part: a fraction, an exponent, both or neither. */
static DgInferred
infer_number_end(DgSpan text, bool has_digits, char decimal_mark)
{
	if (dg_at_end(&text))
		return has_digits ? DG_INFERRED_INTEGER : DG_INFERRED_STRING;
	if (dg_take(&text, decimal_mark))
		has_digits = dg_take_digits(&text) > 0;
	if (dg_take(&text, 'e') || dg_take(&text, 'E'))
	{
		if (!dg_take(&text, '+'))
			dg_take(&text, '-');
		if (dg_take_digits(&text) == 0)
			return DG_INFERRED_STRING;
	}
	return has_digits && dg_at_end(&text) ? DG_INFERRED_NUMBER : DG_INFERRED_STRING;
}

/* Takes ",234,567". */
static bool
take_groups(DgSpan *text, const char *mark)
{
	bool found = false;

	while (dg_take_word(text, mark, strlen(mark)))
	{
		if (dg_take_digits(text) != 3)
			return false;
		found = true;
	}
	return found;
}

/* The rest of a number whose first one to three digits are followed by groups of thousands. */
static DgInferred
infer_grouped_number(DgSpan text, DgSpelling spelling)
{
	for (int i = 0; i < DG_LENGTH(group_marks); i++)
	{
		char mark = group_marks[i][0];
		DgSpan rest = text;

		if (!take_groups(&rest, group_marks[i]))
			continue;
		if (spelling == DG_SPELLING_DECIMAL_COMMA && !dg_at_end(&rest) && *rest.start == ',')
			return infer_number_end(rest, true, ',');

		if (mark != '.')
			return infer_number_end(rest, true, '.');

		/* 1.234.567 is a number, but 192.168.100.200 an address. */
		if (spelling == DG_SPELLING_DECIMAL_COMMA && dg_at_end(&rest) &&
			dg_span_length(text) == strlen(".234.567"))
			return DG_INFERRED_INTEGER;
		break;
	}
	return DG_INFERRED_STRING;
}

/* Spreadsheets and ledgers also write -5 as (5), as 5- and with a typographic minus. */
static DgSpan
without_sign(DgSpan text, DgSpelling spelling)
{
	if (dg_take(&text, '-') || dg_take(&text, '+') || spelling == DG_SPELLING_PLAIN ||
		dg_take_word(&text, MINUS_SIGN, strlen(MINUS_SIGN)))
		return text;
	if (text.end[-1] == '-' || (text.end[-1] == ')' && dg_take(&text, '(')))
		text.end--;
	return text;
}

static DgInferred
infer_number(DgSpan text, DgSpelling spelling)
{
	const char *first_digit;
	size_t digits;
	DgInferred type;

	text = without_sign(text, spelling);
	first_digit = text.start;
	digits = dg_take_digits(&text);
	if (digits > 1 && *first_digit == '0')
		return DG_INFERRED_STRING;

	type = infer_number_end(text, digits > 0, '.');
	if (type == DG_INFERRED_STRING && spelling == DG_SPELLING_DECIMAL_COMMA)
		type = infer_number_end(text, digits > 0, ',');
	if (type == DG_INFERRED_STRING && spelling != DG_SPELLING_PLAIN && digits >= 1 && digits <= 3 &&
		*first_digit != '0')
		type = infer_grouped_number(text, spelling);
	return type;
}

static bool
is_boolean(DgSpan text, DgSpelling spelling)
{
	/* Only in lower case, as COPY writes them: a column of F is more likely a code. */
	if (dg_span_length(text) == 1)
		return spelling != DG_SPELLING_PLAIN && (*text.start == 't' || *text.start == 'f');
	return dg_is_word(text, "true") || dg_is_word(text, "false");
}

static DgInferred
infer_special_value(DgSpan text)
{
	for (int i = 0; i < DG_LENGTH(special_values); i++)
		if (dg_span_equals(text, special_values[i].text))
			return special_values[i].type;
	return DG_INFERRED_STRING;
}

DgInferred
dg_infer_styled_scalar(DgSpan text, DgSpelling spelling, DgDateStyles *styles)
{
	DgInferred type;

	text = dg_span_trim(text);
	if (dg_at_end(&text))
		return DG_INFERRED_NULL;
	if (dg_is_digit(*text.start) && *text.start != '0')
	{
		/* Most values that are looked at are plain numbers. */
		DgSpan rest = text;

		dg_take_digits(&rest);
		if (dg_at_end(&rest))
			return DG_INFERRED_INTEGER;
		if (dg_take(&rest, '.') && dg_take_digits(&rest) > 0 && dg_at_end(&rest))
			return DG_INFERRED_NUMBER;
	}
	else if (is_boolean(text, spelling))
		return DG_INFERRED_BOOLEAN;
	type = dg_infer_string(text, styles);
	if (type == DG_INFERRED_STRING)
		type = infer_number(text, spelling);
	if (type == DG_INFERRED_STRING && spelling != DG_SPELLING_PLAIN)
		type = dg_infer_local_date(text, styles);
	if (type == DG_INFERRED_STRING && spelling != DG_SPELLING_PLAIN)
		type = infer_special_value(text);
	return type;
}
