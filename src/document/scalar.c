/*
 * Tells a scalar's type from its text.
 *
 * Each take_ function consumes what it names from the front of a span. No value is converted,
 * so 01/02/2026 need only be some date.
 */
#include "document/scalar.h"

#include <string.h>

#define MINUS_SIGN "\xE2\x88\x92"

static const char *const month_names[] = {
	"january", "february", "march",		"april",   "may",	   "june",
	"july",	   "august",   "september", "october", "november", "december",
};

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

static inline bool
is_empty(const DgSpan *text)
{
	return text->start == text->end;
}

static inline bool
take(DgSpan *text, char wanted)
{
	if (is_empty(text) || *text->start != wanted)
		return false;
	text->start++;
	return true;
}

/* word is in lower case; the text may be in either. */
static bool
take_word(DgSpan *text, const char *word, size_t length)
{
	if (dg_span_length(*text) < length)
		return false;
	for (size_t i = 0; i < length; i++)
	{
		char c = text->start[i];

		if ((dg_is_letter(c) ? (char) (c | 0x20) : c) != word[i])
			return false;
	}
	text->start += length;
	return true;
}

static bool
is_word(DgSpan text, const char *word)
{
	return dg_span_length(text) == strlen(word) && take_word(&text, word, strlen(word));
}

static inline size_t
take_digits(DgSpan *text)
{
	const char *start = text->start;

	while (!is_empty(text) && dg_is_digit(*text->start))
		text->start++;
	return (size_t) (text->start - start);
}

/* The value of the next fewest to most digits, or -1. */
static inline int
take_number(DgSpan *text, int fewest, int most)
{
	int value = 0;
	int count = 0;

	for (; count < most && !is_empty(text) && dg_is_digit(*text->start); count++)
		value = 10 * value + (*text->start++ - '0');
	return count >= fewest ? value : -1;
}

static inline bool
within(int value, int least, int most)
{
	return value >= least && value <= most;
}

static bool
is_date(int year, int month, int day)
{
	static const int days[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return year >= 0 && within(month, 1, 12) && within(day, 1, days[month - 1]) &&
		   (is_leap || month != 2 || day != 29);
}

static bool
take_iso_date(DgSpan *text)
{
	int year = take_number(text, 4, 4);
	int month = take(text, '-') ? take_number(text, 2, 2) : -1;
	int day = take(text, '-') ? take_number(text, 2, 2) : -1;

	return is_date(year, month, day);
}

static bool
take_time(DgSpan *text, int fewest_hour_digits)
{
	if (!within(take_number(text, fewest_hour_digits, 2), 0, 24) || !take(text, ':') ||
		!within(take_number(text, 2, 2), 0, 59))
		return false;
	if (!take(text, ':'))
		return true;
	if (!within(take_number(text, 2, 2), 0, 60))
		return false;
	return !(take(text, '.') || take(text, ',')) || take_digits(text) > 0;
}

/* Whether the text is nothing, Z, or an offset such as +01, +0100 or +01:00. */
static bool
is_zone(DgSpan text)
{
	if (is_empty(&text) || is_word(text, "z"))
		return true;
	if (!(take(&text, '+') || take(&text, '-')) || !within(take_number(&text, 2, 2), 0, 23))
		return false;
	if (is_empty(&text))
		return true;
	take(&text, ':');
	return within(take_number(&text, 2, 2), 0, 59) && is_empty(&text);
}

/* The style of what follows a time, or 0 if that is no zone. */
static DgDateStyles
zone_style(DgSpan text)
{
	bool is_spaced;

	if (is_empty(&text))
		return DG_TIME_STYLE(DG_TIME_WITHOUT_ZONE);
	is_spaced = take(&text, ' ');
	if (!is_empty(&text) && is_zone(text))
		return DG_TIME_STYLE(is_spaced ? DG_TIME_WITH_SPACED_OFFSET : DG_TIME_WITH_OFFSET);
	return is_word(text, "utc") ? DG_TIME_STYLE(DG_TIME_WITH_UTC) : 0;
}

DgInferred
dg_infer_string(DgSpan text, DgDateStyles *styles)
{
	DgDateStyles zone;
	DgTimeTrait separator;

	if (dg_span_length(text) < strlen("2026-01-01") || text.start[4] != '-' ||
		!take_iso_date(&text))
		return DG_INFERRED_STRING;

	/* XML Schema lets a date have a zone. */
	if (is_zone(text))
	{
		*styles |= DG_ISO_DATE;
		return DG_INFERRED_DATE;
	}
	separator = *text.start == ' ' ? DG_TIME_AFTER_SPACE : DG_TIME_AFTER_T;
	if (!(take(&text, 'T') || take(&text, ' ') || take(&text, 't')) || !take_time(&text, 2) ||
		(zone = zone_style(text)) == 0)
		return DG_INFERRED_STRING;
	*styles |= DG_ISO_DATE | DG_TIME_STYLE(separator) | zone;
	return DG_INFERRED_TIMESTAMP;
}

/* The number of a month that is named in English, in full or by three letters; or -1. */
static int
take_month_name(DgSpan *text)
{
	for (int i = 0; i < DG_LENGTH(month_names); i++)
		if (take_word(text, month_names[i], strlen(month_names[i])) ||
			take_word(text, month_names[i], 3))
			return i + 1;
	return -1;
}

static int
take_year(DgSpan *text)
{
	const char *start = text->start;
	int year = take_number(text, 2, 4);

	return text->start - start == 3 ? -1 : year;
}

/* Dec 31, 2026 */
static bool
take_month_first_date(DgSpan *text)
{
	int month = take_month_name(text);
	int day = month > 0 && take(text, ' ') ? take_number(text, 1, 2) : -1;

	take(text, ',');
	return take(text, ' ') && is_date(take_number(text, 4, 4), month, day);
}

static DgDateStyles
date_style(DgDateOrder order, char mark, bool has_short_year)
{
	static const char marks[] = DG_DATE_MARKS;

	return DG_DATE_STYLE(order, strchr(marks, mark) - marks, has_short_year);
}

/* 31/12/2026, 12/31/26, 2026/12/31, 31.12.2026, 31-Dec-26, 31 December 2026. Its style, or 0. */
static DgDateStyles
take_local_date(DgSpan *text)
{
	const char *start = text->start;
	int first = take_number(text, 1, 4);
	bool year_is_first = text->start - start == 4;
	bool month_is_named;
	const char *year_start;
	DgDateOrder order;
	int second;
	int year;
	char mark;

	if (first < 0)
		return take_month_first_date(text) ? date_style(DG_NAME_THEN_DAY, ' ', false) : 0;
	if (is_empty(text) || strchr(DG_DATE_MARKS, *text->start) == NULL)
		return 0;
	mark = *text->start++;
	month_is_named = !is_empty(text) && dg_is_letter(*text->start);
	second = month_is_named ? take_month_name(text) : take_number(text, 1, 2);
	if (!take(text, mark) || (mark == ' ' && !month_is_named))
		return 0;
	if (year_is_first)
		return is_date(first, second, take_number(text, 1, 2))
				   ? date_style(month_is_named ? DG_YEAR_THEN_NAME : DG_YEAR_FIRST, mark, false)
				   : 0;

	/* 1.2.26 is more likely a version than a date. */
	year_start = text->start;
	year = take_year(text);
	if (mark == '.' && (size_t) (text->start - start) < strlen("01.02.26"))
		return 0;
	if (month_is_named && is_date(year, second, first))
		order = DG_DAY_THEN_NAME;
	else if (!month_is_named && is_date(year, second, first))
		order = is_date(year, first, second) ? DG_DAY_OR_MONTH_FIRST : DG_DAY_FIRST;
	else if (!month_is_named && is_date(year, first, second))
		order = DG_MONTH_FIRST;
	else
		return 0;
	return date_style(order, mark, text->start - year_start == 2);
}

static DgInferred
infer_local_date(DgSpan text, DgDateStyles *styles)
{
	DgDateStyles date = take_local_date(&text);
	DgDateStyles zone;

	if (date == 0)
		return DG_INFERRED_STRING;
	if (is_empty(&text))
	{
		*styles |= date;
		return DG_INFERRED_DATE;
	}
	take(&text, ',');
	if (!take(&text, ' ') || !take_time(&text, 1))
		return DG_INFERRED_STRING;
	zone = zone_style(text);
	take(&text, ' ');
	if (is_word(text, "am") || is_word(text, "pm"))
		zone = DG_TIME_STYLE(DG_TIME_WITH_AM_OR_PM);
	if (zone == 0)
		return DG_INFERRED_STRING;
	*styles |= date | DG_TIME_STYLE(DG_TIME_AFTER_SPACE) | zone;
	return DG_INFERRED_TIMESTAMP;
}

/* What follows a number's whole part: a fraction, an exponent, both or neither. */
static DgInferred
infer_number_end(DgSpan text, bool has_digits, char decimal_mark)
{
	if (is_empty(&text))
		return has_digits ? DG_INFERRED_INTEGER : DG_INFERRED_STRING;
	if (take(&text, decimal_mark))
		has_digits = take_digits(&text) > 0;
	if (take(&text, 'e') || take(&text, 'E'))
	{
		if (!take(&text, '+'))
			take(&text, '-');
		if (take_digits(&text) == 0)
			return DG_INFERRED_STRING;
	}
	return has_digits && is_empty(&text) ? DG_INFERRED_NUMBER : DG_INFERRED_STRING;
}

/* Takes ",234,567". */
static bool
take_groups(DgSpan *text, const char *mark)
{
	bool found = false;

	while (take_word(text, mark, strlen(mark)))
	{
		if (take_digits(text) != 3)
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
		if (spelling == DG_SPELLING_DECIMAL_COMMA && !is_empty(&rest) && *rest.start == ',')
			return infer_number_end(rest, true, ',');

		if (mark != '.')
			return infer_number_end(rest, true, '.');

		/* 1.234.567 is a number, but 192.168.100.200 an address. */
		if (spelling == DG_SPELLING_DECIMAL_COMMA && is_empty(&rest) &&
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
	if (take(&text, '-') || take(&text, '+') || spelling == DG_SPELLING_PLAIN ||
		take_word(&text, MINUS_SIGN, strlen(MINUS_SIGN)))
		return text;
	if (text.end[-1] == '-' || (text.end[-1] == ')' && take(&text, '(')))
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
	digits = take_digits(&text);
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
	return is_word(text, "true") || is_word(text, "false");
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
	if (is_empty(&text))
		return DG_INFERRED_NULL;
	if (dg_is_digit(*text.start) && *text.start != '0')
	{
		/* Most values that are looked at are plain numbers. */
		DgSpan rest = text;

		take_digits(&rest);
		if (is_empty(&rest))
			return DG_INFERRED_INTEGER;
		if (take(&rest, '.') && take_digits(&rest) > 0 && is_empty(&rest))
			return DG_INFERRED_NUMBER;
	}
	else if (is_boolean(text, spelling))
		return DG_INFERRED_BOOLEAN;
	type = dg_infer_string(text, styles);
	if (type == DG_INFERRED_STRING)
		type = infer_number(text, spelling);
	if (type == DG_INFERRED_STRING && spelling != DG_SPELLING_PLAIN)
		type = infer_local_date(text, styles);
	if (type == DG_INFERRED_STRING && spelling != DG_SPELLING_PLAIN)
		type = infer_special_value(text);
	return type;
}
