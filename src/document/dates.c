/*
 * Tells dates and timestamps by their text, and how they are spelled.
 *
 * Each take_ function consumes what it names from the front of a span. No value is converted, so
 * 01/02/2026 need only be some date.
 */
#include "document/dates.h"

#include "document/cursor.h"

static const char *const month_names[] = {
	"january", "february", "march",		"april",   "may",	   "june",
	"july",	   "august",   "september", "october", "november", "december",
};

/* The value of the next fewest to most digits, or -1. */
static inline int
take_number(DgSpan *text, int fewest, int most)
{
	int value = 0;
	int count = 0;

	for (; count < most && !dg_at_end(text) && dg_is_digit(*text->start); count++)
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
	int month = dg_take(text, '-') ? take_number(text, 2, 2) : -1;
	int day = dg_take(text, '-') ? take_number(text, 2, 2) : -1;

	return is_date(year, month, day);
}

static bool
take_time(DgSpan *text, int fewest_hour_digits)
{
	if (!within(take_number(text, fewest_hour_digits, 2), 0, 24) || !dg_take(text, ':') ||
		!within(take_number(text, 2, 2), 0, 59))
		return false;
	if (!dg_take(text, ':'))
		return true;
	if (!within(take_number(text, 2, 2), 0, 60))
		return false;
	return !(dg_take(text, '.') || dg_take(text, ',')) || dg_take_digits(text) > 0;
}

/* Whether the text is nothing, Z, or an offset such as +01, +0100 or +01:00. */
static bool
is_zone(DgSpan text)
{
	if (dg_at_end(&text) || dg_is_word(text, "z"))
		return true;
	if (!(dg_take(&text, '+') || dg_take(&text, '-')) || !within(take_number(&text, 2, 2), 0, 23))
		return false;
	if (dg_at_end(&text))
		return true;
	dg_take(&text, ':');
	return within(take_number(&text, 2, 2), 0, 59) && dg_at_end(&text);
}

/* The style of what follows a time, or 0 if that is no zone. */
static DgDateStyles
zone_style(DgSpan text)
{
	bool is_spaced;

	if (dg_at_end(&text))
		return DG_TIME_STYLE(DG_TIME_WITHOUT_ZONE);
	is_spaced = dg_take(&text, ' ');
	if (!dg_at_end(&text) && is_zone(text))
		return DG_TIME_STYLE(is_spaced ? DG_TIME_WITH_SPACED_OFFSET : DG_TIME_WITH_OFFSET);
	return dg_is_word(text, "utc") ? DG_TIME_STYLE(DG_TIME_WITH_UTC) : 0;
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
	if (!(dg_take(&text, 'T') || dg_take(&text, ' ') || dg_take(&text, 't')) ||
		!take_time(&text, 2) || (zone = zone_style(text)) == 0)
		return DG_INFERRED_STRING;
	*styles |= DG_ISO_DATE | DG_TIME_STYLE(separator) | zone;
	return DG_INFERRED_TIMESTAMP;
}

/* The number of a month that is named in English, in full or by three letters; or -1. */
static int
take_month_name(DgSpan *text)
{
	for (int i = 0; i < DG_LENGTH(month_names); i++)
		if (dg_take_word(text, month_names[i], strlen(month_names[i])) ||
			dg_take_word(text, month_names[i], 3))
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
	int day = month > 0 && dg_take(text, ' ') ? take_number(text, 1, 2) : -1;

	dg_take(text, ',');
	return dg_take(text, ' ') && is_date(take_number(text, 4, 4), month, day);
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
	if (dg_at_end(text) || strchr(DG_DATE_MARKS, *text->start) == NULL)
		return 0;
	mark = *text->start++;
	month_is_named = !dg_at_end(text) && dg_is_letter(*text->start);
	second = month_is_named ? take_month_name(text) : take_number(text, 1, 2);
	if (!dg_take(text, mark) || (mark == ' ' && !month_is_named))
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

DgInferred
dg_infer_local_date(DgSpan text, DgDateStyles *styles)
{
	DgDateStyles date = take_local_date(&text);
	DgDateStyles zone;

	if (date == 0)
		return DG_INFERRED_STRING;
	if (dg_at_end(&text))
	{
		*styles |= date;
		return DG_INFERRED_DATE;
	}
	dg_take(&text, ',');
	if (!dg_take(&text, ' ') || !take_time(&text, 1))
		return DG_INFERRED_STRING;
	zone = zone_style(text);
	dg_take(&text, ' ');
	if (dg_is_word(text, "am") || dg_is_word(text, "pm"))
		zone = DG_TIME_STYLE(DG_TIME_WITH_AM_OR_PM);
	if (zone == 0)
		return DG_INFERRED_STRING;
	*styles |= date | DG_TIME_STYLE(DG_TIME_AFTER_SPACE) | zone;
	return DG_INFERRED_TIMESTAMP;
}
