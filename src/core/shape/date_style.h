/* The ways in which a column of a document spells its dates and times, as a set of bits. */
#ifndef DG_DATE_STYLE_H
#define DG_DATE_STYLE_H

#include <stdint.h>

#include "core/support/text.h"

typedef uint64_t DgDateStyles;

typedef enum DgDateOrder
{
	DG_YEAR_FIRST,
	DG_DAY_FIRST,
	DG_MONTH_FIRST,
	DG_DAY_OR_MONTH_FIRST, /* as in 01/02/2026 */
	DG_DAY_THEN_NAME,
	DG_NAME_THEN_DAY,
	DG_YEAR_THEN_NAME
} DgDateOrder;

/* Each order has a byte, with two bits for each mark: for a long year and a short one. */
#define DG_DATE_MARKS "-/. "
#define DG_DATE_STYLE(order, mark_index, has_short_year)                                           \
	((DgDateStyles) 1 << (8 * (order) + 2 * (mark_index) + (has_short_year)))
#define DG_ISO_DATE DG_DATE_STYLE(DG_YEAR_FIRST, 0, false)

typedef enum DgTimeTrait
{
	DG_TIME_AFTER_T,
	DG_TIME_AFTER_SPACE,
	DG_TIME_WITHOUT_ZONE,
	DG_TIME_WITH_OFFSET,
	DG_TIME_WITH_SPACED_OFFSET,
	DG_TIME_WITH_UTC,
	DG_TIME_WITH_AM_OR_PM
} DgTimeTrait;

#define DG_FIRST_TIME_BIT (8 * (DG_YEAR_THEN_NAME + 1))
#define DG_TIME_STYLE(trait) ((DgDateStyles) 1 << (DG_FIRST_TIME_BIT + (trait)))

/* Both sets. A date such as 31/01/2026 settles what 01/02/2026 beside it means. */
extern DgDateStyles dg_date_styles_merge(DgDateStyles a, DgDateStyles b);

/* Does seen have a style that known rules out? */
extern bool dg_date_styles_conflict(DgDateStyles known, DgDateStyles seen);

/* As "DD/MM/YYYY" and "time after T", and back. Fails on a name that is not one of them. */
extern DgStrings dg_date_style_names(DgDateStyles styles);
extern DgDateStyles dg_date_styles_named(DgStrings names);

#endif
