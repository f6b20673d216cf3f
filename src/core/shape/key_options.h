/* The options of primary, unique and foreign keys. */
#ifndef DG_KEY_OPTIONS_H
#define DG_KEY_OPTIONS_H

#include "core/support/text.h"

/* In the order that SQL writes them. */
typedef enum DgKeyOption
{
	DG_NULLS_NOT_DISTINCT,
	DG_WITHOUT_OVERLAPS,
	DG_PERIOD,
	DG_MATCH,
	DG_ON_UPDATE,
	DG_ON_DELETE,
	DG_DEFERRABLE,
	DG_INITIALLY_DEFERRED,
	DG_KEY_OPTION_COUNT
} DgKeyOption;

/* An option's value is 0 if it is unstated, and this if it is SQL's default. A flag is a tristate.
 */
#define DG_OPTION_DEFAULT 1

typedef enum DgKeyAction
{
	DG_NO_ACTION = DG_OPTION_DEFAULT,
	DG_RESTRICT,
	DG_CASCADE,
	DG_SET_NULL,
	DG_SET_DEFAULT
} DgKeyAction;

typedef enum DgKeyMatch
{
	DG_MATCH_SIMPLE = DG_OPTION_DEFAULT,
	DG_MATCH_FULL
} DgKeyMatch;

typedef struct DgKeyOptionRow
{
	const char *key;
	const char *words;			/* as SQL has them, before any value */
	const char *const *choices; /* by value; NULL for a flag */
	int choice_count;
	bool on_unique;
	bool on_foreign;
	bool is_guarantee; /* only losing it is a change */
} DgKeyOptionRow;

extern const DgKeyOptionRow dg_key_options[DG_KEY_OPTION_COUNT];

/* "on delete cascade", "deferrable", or NULL if the value is unstated or the default. */
extern const char *dg_key_option_text(DgKeyOption option, int value);

#endif
