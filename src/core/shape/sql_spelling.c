/* The spellings of numbers, intervals, timestamps and type names in expression keys. */
#include "core/shape/sql_spelling.h"

#include <stdlib.h>
#include <string.h>

#include "core/support/text.h"

#define DIGITS "0123456789"
#define LARGEST_EXPONENT 400
#define LONGEST_INTERVAL_COUNT 6

/* clang-format off */
static const char *const type_aliases[][2] = {
	{"int", "int4"}, {"integer", "int4"}, {"smallint", "int2"}, {"bigint", "int8"},
	{"decimal", "numeric"}, {"dec", "numeric"}, {"real", "float4"}, {"float", "float8"},
	{"double precision", "float8"}, {"boolean", "bool"}, {"character", "char"},
	{"character varying", "varchar"}, {"char varying", "varchar"}, {"bit varying", "varbit"},
	{"timestamp without time zone", "timestamp"}, {"timestamp with time zone", "timestamptz"},
	{"time without time zone", "time"}, {"time with time zone", "timetz"},
};

static const struct
{
	const char *name;
	int months;
	int days;
	int seconds;
} interval_units[] = {
	{"second", 0, 0, 1}, {"sec", 0, 0, 1}, {"minute", 0, 0, 60}, {"min", 0, 0, 60},
	{"hour", 0, 0, 3600}, {"day", 0, 1, 0}, {"week", 0, 7, 0}, {"month", 1, 0, 0},
	{"mon", 1, 0, 0}, {"year", 12, 0, 0},
};
/* clang-format on */

const char *
dg_spell_number(const char *text)
{
	const char *whole = text + (*text == '-' || *text == '+');
	long point = (long) strspn(whole, DIGITS);
	const char *fraction = whole + point + (whole[point] == '.');
	long length = point + (long) strspn(fraction, DIGITS);
	const char *rest = fraction + (length - point);
	long exponent = 0;
	DgBuffer digits = {0};
	const char *start;

	if (*rest == 'e' || *rest == 'E')
	{
		char *end;

		exponent = strtol(rest + 1, &end, 10);
		rest = end;
	}
	if (length == 0 || *rest != '\0' || exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT)
		return NULL;

	dg_buffer_add(&digits, "");
	for (long i = (point + exponent > 0 ? 0 : point + exponent - 1);
		 i < length || i < point + exponent; i++)
	{
		if (i == point + exponent)
			dg_buffer_add(&digits, ".");
		if (i < 0 || i >= length)
			dg_buffer_add(&digits, "0");
		else
			dg_buffer_append(&digits, i < point ? whole + i : fraction + (i - point), 1);
	}
	for (start = digits.data; start[0] == '0' && start[1] != '\0' && start[1] != '.';)
		start++;
	return *text == '-' && start[strspn(start, "0.")] != '\0' ? dg_format("-%s", start) : start;
}

static void
add_interval_part(DgStrings *parts, long long count, const char *unit)
{
	if (count > 0)
		DG_APPEND(*parts, dg_format("%lld %s%s", count, unit, count == 1 ? "" : "s"));
}

static const char *
print_interval(long long months, long long days, long long seconds)
{
	DgStrings parts = {0};

	add_interval_part(&parts, months / 12, "year");
	add_interval_part(&parts, months % 12, "mon");
	add_interval_part(&parts, days, "day");
	if (parts.count > 0)
		return dg_strings_join(parts, " ");
	return dg_format("%02lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

const char *
dg_spell_interval(const char *text)
{
	size_t digits = strspn(text, DIGITS);
	char *unit = dg_lower(text + digits + strspn(text + digits, " "));
	size_t length = strlen(unit);
	long long count = strtoll(text, NULL, 10);

	if (digits == 0 || digits > LONGEST_INTERVAL_COUNT || length == 0)
		return text;
	if (unit[length - 1] == 's')
		unit[length - 1] = '\0';
	for (int i = 0; i < DG_LENGTH(interval_units); i++)
		if (dg_same(unit, interval_units[i].name))
			return print_interval(count * interval_units[i].months, count * interval_units[i].days,
								  count * interval_units[i].seconds);
	return text;
}

const char *
dg_spell_timestamp(const char *text)
{
	size_t date = strspn(text, DIGITS "-");

	if (date == strlen("yyyy-mm-dd") && dg_same(text + date, " 00:00:00"))
		return dg_copy(text, date);
	return text;
}

const char *
dg_spell_type(const char *name, const char *modifier)
{
	for (int i = 0; i < DG_LENGTH(type_aliases); i++)
		if (dg_same(name, type_aliases[i][0]))
			name = type_aliases[i][1];
	if (*modifier == '\0' && (dg_same(name, "char") || dg_same(name, "bit")))
		modifier = "(1)";
	return dg_format("%s%s", name, modifier);
}
