/* Whether one column's type meets another's. Needs no catalog. */
#include "core/shape/types.h"

#include <string.h>

#include "core/shape/type_name.h"
#include "core/support/path.h"

/* What a time, a timestamp or an interval keeps unless it is told to keep fewer. */
#define MAX_SECOND_DIGITS 6

/* The decimal digits of the largest value. */
static const int integer_digits[] = {[DG_SMALLINT] = 5, [DG_INTEGER] = 10, [DG_BIGINT] = 19};

static bool
is_integer(DgType type)
{
	return type.base >= DG_SMALLINT && type.base <= DG_BIGINT;
}

static bool
is_numeric(DgType type)
{
	return (type.base >= DG_SMALLINT && type.base <= DG_DOUBLE) || type.base == DG_NUMBER;
}

static bool
is_string(DgType type)
{
	return type.base >= DG_TEXT && type.base <= DG_BPCHAR;
}

static bool
has_seconds(DgType type)
{
	return type.base >= DG_TIMESTAMP && type.base <= DG_INTERVAL;
}

static bool
is_json(DgType type)
{
	return !type.is_array && (type.base == DG_JSON_TEXT || type.base == DG_JSONB);
}

static const char *
without_schema(const char *name)
{
	size_t length = dg_path_parent_length(name);

	return length > 0 && name[length] == '.' ? name + length + 1 : name;
}

/* A name that has become a key word is quoted by a newer server, and is the same name. */
static const char *
without_needless_quotes(const char *name)
{
	char *plain;
	char *end;

	if (strchr(name, '"') == NULL)
		return name;
	plain = end = dg_alloc(strlen(name) + 1);
	for (bool quoted = false; *name != '\0'; name++)
	{
		size_t word = strspn(name + 1, "abcdefghijklmnopqrstuvwxyz_");

		if (*name == '"' && !quoted && word > 0 && name[word + 1] == '"' && name[word + 2] != '"' &&
			(end == plain || end[-1] == '.'))
		{
			memcpy(end, name + 1, word);
			end += word;
			name += word + 1;
			continue;
		}
		quoted ^= *name == '"';
		*end++ = *name;
	}
	*end = '\0';
	return plain;
}

bool
dg_names_agree(const char *a, const char *b)
{
	a = without_needless_quotes(a);
	b = without_needless_quotes(b);
	return strcmp(a, b) == 0 || strcmp(a, without_schema(b)) == 0 ||
		   strcmp(without_schema(a), b) == 0;
}

static bool
same_modifiers(DgType a, DgType b)
{
	return a.modifier_count == b.modifier_count &&
		   memcmp(a.modifiers, b.modifiers, (size_t) a.modifier_count * sizeof(int)) == 0;
}

/* Spells out what PostgreSQL takes a bare name to mean. */
static DgType
exact_form(DgType type)
{
	if (type.base == DG_NUMBER)
		type.base = DG_NUMERIC;
	if (type.base == DG_VARCHAR && type.modifier_count == 0)
		type.base = DG_TEXT;
	if ((type.base == DG_CHAR || type.base == DG_BIT) && type.modifier_count == 0)
		type.modifiers[type.modifier_count++] = 1;
	if (has_seconds(type) && (type.modifier_count == 0 || type.modifiers[0] > MAX_SECOND_DIGITS))
	{
		type.modifier_count = 1;
		type.modifiers[0] = MAX_SECOND_DIGITS;
	}
	return type;
}

static bool
same_base(DgType a, DgType b)
{
	return a.base == b.base && dg_same(a.fields, b.fields) &&
		   (a.base != DG_OTHER || dg_names_agree(a.name, b.name));
}

/* "public.vector" leaves out the modifier of "public.vector(3)". */
static DgType
without_other_modifier(DgType type)
{
	const char *open = type.base == DG_OTHER ? strrchr(type.name, '(') : NULL;

	if (open != NULL && strchr(open, '"') == NULL)
		type.name = dg_copy(type.name, (size_t) (open - type.name));
	return type;
}

static bool
meets_by_family(DgType expected, DgType actual)
{
	const char *family = dg_type_family(expected);

	if (expected.modifier_count > 0 && !same_modifiers(expected, exact_form(actual)))
		return false;
	if (expected.base == DG_NUMBER)
		return is_numeric(actual);
	if (expected.fields == NULL && expected.modifier_count == 0)
		actual.fields = NULL;
	if (family != NULL)
		return dg_same(family, dg_type_family(actual));
	return same_base(expected, actual) || same_base(expected, without_other_modifier(actual));
}

static bool
numeric_holds(DgType numeric, int digits_before, int digits_after)
{
	return numeric.modifier_count == 0 ||
		   (numeric.modifiers[0] - numeric.modifiers[1] >= digits_before &&
			numeric.modifiers[1] >= digits_after);
}

static bool
widens(DgType from, DgType to)
{
	if (is_integer(from))
		return is_integer(to)
				   ? to.base > from.base
				   : to.base == DG_NUMERIC && numeric_holds(to, integer_digits[from.base], 0);
	if (from.base == DG_REAL)
		return to.base == DG_DOUBLE;
	if (from.base == DG_NUMERIC)
		return to.base == DG_NUMERIC && from.modifier_count > 0 &&
			   numeric_holds(to, from.modifiers[0] - from.modifiers[1], from.modifiers[1]);
	if (from.base == DG_VARCHAR)
		return to.base == DG_TEXT || (to.base == DG_VARCHAR && to.modifiers[0] > from.modifiers[0]);
	return has_seconds(from) && same_base(from, to) && to.modifiers[0] > from.modifiers[0];
}

static DgFit
fit_of_names(const char *expected_name, const char *actual_name, bool exact)
{
	DgType expected = dg_type_parse(expected_name);
	DgType actual = dg_type_parse(actual_name);

	if (expected.base == DG_NULL || actual.base == DG_NULL || expected.base == DG_MIXED)
		return DG_FITS;
	if (!exact && expected.base == DG_ANY_ARRAY && actual.is_array)
		return DG_FITS;
	if (expected.is_array != actual.is_array)
		return DG_DIFFERS;
	if (!exact && meets_by_family(expected, actual))
		return DG_FITS;

	expected = exact_form(expected);
	actual = exact_form(actual);
	if (same_base(expected, actual) && same_modifiers(expected, actual))
		return DG_FITS;
	return widens(expected, actual) ? DG_WIDER : DG_DIFFERS;
}

const char *
dg_storage_type(const DgColumn *column)
{
	DgStrings bases = column->base_types;

	return bases.count ? bases.items[bases.count - 1] : column->type;
}

static bool
takes_fractions(DgType type)
{
	return is_numeric(type) && !is_integer(type) &&
		   (type.modifier_count < 2 || type.modifiers[1] > 0);
}

/* Can a document spell a value of this type only as a string? */
static bool
has_no_form(DgType type, const DgColumn *column, DgOrigin format)
{
	if (type.is_array || type.base == DG_ANY_ARRAY || column->states_fields)
		return format == DG_CSV || format == DG_KV;
	return type.base == DG_OTHER || (type.base >= DG_TIME && type.base <= DG_VARBIT);
}

static bool
scalar_fits(DgType seen, DgType type)
{
	bool is_timestamp = type.base == DG_TIMESTAMP || type.base == DG_TIMESTAMPTZ;
	bool is_money = type.base == DG_OTHER && strcmp(type.name, "money") == 0;

	if (is_numeric(seen))
		return is_money || (is_integer(seen) ? is_numeric(type) : takes_fractions(type));
	if (seen.base == DG_DATE || seen.base == DG_TIMESTAMP)
		return is_timestamp || is_string(type) || seen.base == type.base;
	return is_string(seen) ? is_string(type) : same_base(seen, type);
}

/* Could what a document showed be a value of the column? */
static bool
evidence_fits(const char *inferred, DgOrigin format, const DgColumn *column)
{
	DgType seen = dg_type_parse(inferred);
	DgType type = dg_type_parse(dg_storage_type(column));

	if (seen.base == DG_NULL || type.base == DG_NULL || type.base == DG_MIXED || is_json(type))
		return true;
	if (seen.base == DG_ANY_ARRAY)
		return type.is_array || type.base == DG_ANY_ARRAY;
	if (seen.base == DG_OBJECT)
		return !type.is_array && (type.base == DG_OBJECT || column->states_fields);
	if (is_string(seen) && has_no_form(type, column, format))
		return true;
	if (type.is_array)
		return false;

	/* In a text format, a scalar's type is only our reading of its text. */
	if (format != DG_JSON && seen.base != DG_MIXED && (is_string(type) || column->states_labels))
		return true;
	return scalar_fits(seen, type);
}

/*
 * Text such as 007 or "yes" is no number or boolean to us, but check_values has the server's word.
 * A fraction in an integer column, or a time in a date column, may load and still lose something.
 */
static bool
is_known_to_load(const DgColumn *expected, DgOrigin format, const DgColumn *actual)
{
	return format != DG_JSON && dg_facts(actual)->is_checked &&
		   dg_facts(actual)->misfit_line == 0 &&
		   (strcmp(actual->type, "string") == 0 ||
			(!is_numeric(dg_type_parse(dg_storage_type(expected))) &&
			 strcmp(actual->type, "integer") == 0));
}

static DgFit
fit_of_document(const DgShape *source, const DgColumn *expected, const DgShape *target,
				const DgColumn *actual)
{
	if (evidence_fits(actual->type, target->origin, expected) ||
		is_known_to_load(expected, target->origin, actual))
		return DG_FITS;
	if (dg_facts(expected)->is_whole && dg_facts(actual)->is_whole &&
		strcmp(expected->type, "integer") == 0)
		return DG_FITS;

	/* A table's integer column does not widen with the file: the fraction would not load. */
	if (dg_shape_rule(source, DG_ALLOW_WIDENING) && source->origin != DG_RELATION &&
		strcmp(expected->type, "integer") == 0 && strcmp(actual->type, "number") == 0)
		return DG_WIDER;
	return DG_DIFFERS;
}

/* Could the column hold the values of a category? A domain counts as its base type. */
static bool
is_in_category(DgTypeCategory category, const DgColumn *column)
{
	DgType type = dg_type_parse(dg_storage_type(column));

	if (category == DG_ANY_LIST)
		return type.is_array || type.base == DG_ANY_ARRAY || is_json(type);
	if (type.is_array || column->states_fields)
		return false;
	switch (category)
	{
		case DG_ANY_INTEGER:
			return is_numeric(type) && !takes_fractions(type);
		case DG_ANY_STRING:
			return is_string(type) || type.base == DG_OTHER ||
				   (type.base >= DG_INTERVAL && type.base <= DG_VARBIT);
		case DG_ANY_TIMESTAMP:
			return type.base == DG_TIMESTAMP || type.base == DG_TIMESTAMPTZ;
		case DG_ANY_TIME:
			return type.base == DG_TIME || type.base == DG_TIMETZ;
		default:
			return type.base >= DG_DATE && type.base <= DG_TIMETZ;
	}
}

/* A domain can be dropped and made again over another type. */
static bool
names_one_domain(const DgColumn *expected, const DgColumn *actual)
{
	return expected->base_types.count > 0 && dg_names_agree(expected->type, actual->type);
}

/* An enum or a composite can be dropped, and its name given to another kind of type. */
static bool
is_remade_as_another_kind(const DgColumn *expected, const DgColumn *actual)
{
	return ((expected->states_labels && !actual->states_labels) ||
			(expected->states_fields && !actual->states_fields && !actual->omits_fields)) &&
		   strcmp(expected->type, actual->type) == 0 &&
		   dg_type_parse(expected->type).base == DG_OTHER;
}

/* The catalog reader leaves the schema off only for pg_catalog, so "money" is not "public.money".
 */
static bool
are_namesakes(const DgColumn *expected, const DgColumn *actual)
{
	DgType a;
	DgType b;

	if ((strchr(expected->type, '.') == NULL) == (strchr(actual->type, '.') == NULL))
		return false;
	a = dg_type_parse(expected->type);
	b = dg_type_parse(actual->type);
	return a.base == DG_OTHER && b.base == DG_OTHER && strcmp(a.name, b.name) != 0;
}

DgFit
dg_type_fit(const DgShape *source, const DgColumn *expected, const DgShape *target,
			const DgColumn *actual)
{
	bool exact = dg_shape_rule(source, DG_EXACT_TYPES);
	DgTypeCategory category;
	DgFit best;

	if (expected->type == NULL || actual->type == NULL)
		return DG_FITS;
	if (source->origin == DG_RELATION && target->origin == DG_RELATION &&
		(is_remade_as_another_kind(expected, actual) || (exact && are_namesakes(expected, actual))))
		return DG_DIFFERS;
	if (names_one_domain(expected, actual) && target->origin == DG_RELATION)
		return fit_of_names(dg_storage_type(expected), dg_storage_type(actual), exact);
	if (strcmp(expected->type, actual->type) == 0)
		return DG_FITS;
	if (dg_shape_is_document(target))
		return fit_of_document(source, expected, target, actual);
	if (dg_shape_is_document(source) && evidence_fits(expected->type, source->origin, actual))
		return DG_FITS;

	category = dg_type_parse(expected->type).category;
	if (category != DG_ONE_TYPE)
		return is_in_category(category, actual) ? DG_FITS : DG_DIFFERS;

	best = fit_of_names(expected->type, actual->type, exact);
	for (int i = 0; !exact && i < actual->base_types.count; i++)
	{
		DgFit fit = fit_of_names(expected->type, actual->base_types.items[i], false);

		if (fit < best)
			best = fit;
	}
	if (best != DG_FITS && dg_type_parse(expected->type).base == DG_OBJECT)
		return evidence_fits(expected->type, DG_JSON, actual) ? DG_FITS : DG_DIFFERS;
	return best == DG_WIDER && dg_shape_is_document(source) ? DG_DIFFERS : best;
}

static const char *
type_text(const DgShape *shape, const char *name, bool exact, bool with_modifier)
{
	DgType type = dg_type_parse(name);

	if (dg_shape_is_document(shape) || type.base == DG_OTHER || type.category != DG_ONE_TYPE)
		return name;
	if (exact)
		return type.base > DG_NUMBER ? name : dg_type_sql(type);
	if (!with_modifier)
		type.modifier_count = 0;
	return dg_type_family_text(type);
}

/* For two types of one name. */
static const char *
definition_text(const DgColumn *column)
{
	if (column->base_types.count > 0)
		return dg_format("%s over %s", column->type, dg_storage_type(column));
	if (column->states_labels || column->states_fields)
		return dg_format("%s %s", column->states_labels ? "enum" : "composite", column->type);
	return column->type;
}

void
dg_type_texts(const DgShape *source, const DgColumn *expected, const DgShape *target,
			  const DgColumn *actual, const char *texts[2])
{
	bool exact = dg_shape_rule(source, DG_EXACT_TYPES);
	bool compares_modifier = dg_type_parse(expected->type).modifier_count > 0;

	if (strcmp(expected->type, actual->type) == 0)
	{
		texts[0] = definition_text(expected);
		texts[1] = definition_text(actual);
		return;
	}
	texts[0] = type_text(source, expected->type, exact, true);
	texts[1] = type_text(target, actual->type, exact, compares_modifier);
}

const char *
dg_type_as_sql(const char *type)
{
	DgType parsed = dg_type_parse(type);

	return parsed.base == DG_OTHER ? NULL : dg_type_sql(parsed);
}
