/* The ways in which dates and times are spelled: their names, and which of them agree. */
#include "core/shape/date_style.h"

#include <string.h>

#define ONE_ORDER ((DgDateStyles) 0xFF)
#define TIME_STYLES (ONE_ORDER << DG_FIRST_TIME_BIT)

/* A slash stands for the mark, and Y for the year. */
static const char *const patterns[] = {
	[DG_YEAR_FIRST] = "Y/MM/DD",	  [DG_DAY_FIRST] = "DD/MM/Y",
	[DG_MONTH_FIRST] = "MM/DD/Y",	  [DG_DAY_OR_MONTH_FIRST] = "NN/NN/Y",
	[DG_DAY_THEN_NAME] = "DD/Mon/Y",  [DG_NAME_THEN_DAY] = "Mon/DD/Y",
	[DG_YEAR_THEN_NAME] = "Y/Mon/DD",
};

static const char *const time_traits[] = {
	[DG_TIME_AFTER_T] = "time after T",
	[DG_TIME_AFTER_SPACE] = "time after a space",
	[DG_TIME_WITHOUT_ZONE] = "no zone",
	[DG_TIME_WITH_OFFSET] = "offset",
	[DG_TIME_WITH_SPACED_OFFSET] = "offset after a space",
	[DG_TIME_WITH_UTC] = "UTC",
	[DG_TIME_WITH_AM_OR_PM] = "AM or PM",
};

#define STYLE_COUNT (DG_FIRST_TIME_BIT + DG_LENGTH(time_traits))

typedef struct Name
{
	char text[16];
} Name;

static const char *
name_of(int bit, Name *room)
{
	char *end = room->text;

	if (bit >= DG_FIRST_TIME_BIT)
		return time_traits[bit - DG_FIRST_TIME_BIT];
	for (const char *at = patterns[bit / 8]; *at != '\0'; at++)
	{
		if (*at == 'Y')
			end = stpcpy(end, bit % 2 ? "YY" : "YYYY");
		else if (*at == '/')
			*end++ = DG_DATE_MARKS[bit % 8 / 2];
		else
			*end++ = *at;
	}
	*end = '\0';
	return room->text;
}

/* Takes the marks and years that one order has, and gives them another. */
static DgDateStyles
reordered(DgDateStyles styles, DgDateOrder from, DgDateOrder to)
{
	return (styles >> (8 * from) & ONE_ORDER) << (8 * to);
}

static DgDateStyles
settled_by(DgDateStyles styles)
{
	return reordered(styles, DG_DAY_FIRST, DG_DAY_OR_MONTH_FIRST) |
		   reordered(styles, DG_MONTH_FIRST, DG_DAY_OR_MONTH_FIRST);
}

DgDateStyles
dg_date_styles_merge(DgDateStyles a, DgDateStyles b)
{
	return (a | b) & ~settled_by(a | b);
}

bool
dg_date_styles_conflict(DgDateStyles known, DgDateStyles seen)
{
	DgDateStyles allowed = known | settled_by(known) |
						   reordered(known, DG_DAY_OR_MONTH_FIRST, DG_DAY_FIRST) |
						   reordered(known, DG_DAY_OR_MONTH_FIRST, DG_MONTH_FIRST);

	if ((known & TIME_STYLES) == 0)
		allowed |= TIME_STYLES;
	return known != 0 && (seen & ~allowed) != 0;
}

DgStrings
dg_date_style_names(DgDateStyles styles)
{
	DgStrings names = {0};

	for (int bit = 0; bit < STYLE_COUNT; bit++)
		if (styles >> bit & 1)
			DG_APPEND(names, name_of(bit, dg_alloc(sizeof(Name))));
	return names;
}

/* The traits of times are tried first, since their names need not be put together. */
static int
bit_named(const char *name)
{
	Name room;

	for (int i = 0; i < STYLE_COUNT; i++)
	{
		int bit = (DG_FIRST_TIME_BIT + i) % STYLE_COUNT;

		if (strcmp(name_of(bit, &room), name) == 0)
			return bit;
	}
	dg_fail(DG_INVALID, "unknown spelling of a date \"%s\"", name);
}

DgDateStyles
dg_date_styles_named(DgStrings names)
{
	DgDateStyles styles = 0;

	for (int i = 0; i < names.count; i++)
		styles |= (DgDateStyles) 1 << bit_named(names.items[i]);
	return styles;
}
