/* Reads the name of a type: the tables of spellings and families. */
#include "core/shape/type_name.h"

#include <stdlib.h>
#include <string.h>

/* float(p) is a real up to this many bits. */
#define REAL_BITS 24
#define DOUBLE_BITS 53

#define MAX_MODIFIER 1000000000L

/* A modifier goes between sql and after. */
static const struct
{
	const char *sql;
	const char *after;
	const char *family;
} bases[] = {
	[DG_OTHER] = {NULL, "", NULL},
	[DG_SMALLINT] = {"smallint", "", "SMALLINT"},
	[DG_INTEGER] = {"integer", "", "INTEGER"},
	[DG_BIGINT] = {"bigint", "", "BIGINT"},
	[DG_NUMERIC] = {"numeric", "", "DOUBLE"},
	[DG_REAL] = {"real", "", NULL},
	[DG_DOUBLE] = {"double precision", "", "DOUBLE"},
	[DG_TEXT] = {"text", "", "VARCHAR"},
	[DG_VARCHAR] = {"character varying", "", "VARCHAR"},
	[DG_CHAR] = {"character", "", "VARCHAR"},
	[DG_BPCHAR] = {"bpchar", "", "VARCHAR"},
	[DG_BOOLEAN] = {"boolean", "", "BOOLEAN"},
	[DG_DATE] = {"date", "", NULL},
	[DG_TIMESTAMP] = {"timestamp", " without time zone", "TIMESTAMP"},
	[DG_TIMESTAMPTZ] = {"timestamp", " with time zone", NULL},
	[DG_TIME] = {"time", " without time zone", NULL},
	[DG_TIMETZ] = {"time", " with time zone", NULL},
	[DG_INTERVAL] = {"interval", "", NULL},
	[DG_BYTEA] = {"bytea", "", "BLOB"},
	[DG_BIT] = {"bit", "", NULL},
	[DG_VARBIT] = {"bit varying", "", NULL},
	[DG_JSON_TEXT] = {"json", "", "JSON"},
	[DG_JSONB] = {"jsonb", "", "JSON"},
	[DG_NUMBER] = {"numeric", "", "number"},
	[DG_ANY_ARRAY] = {"text[]", "", "array"},
	[DG_OBJECT] = {"jsonb", "", "object"},
	[DG_NULL] = {"text", "", "null"},
	[DG_MIXED] = {"jsonb", "", "mixed"},
};

static const struct
{
	const char *spelling;
	DgBase base;
} spellings[] = {
	{"integer", DG_INTEGER},
	{"int", DG_INTEGER},
	{"int4", DG_INTEGER},
	{"int32", DG_INTEGER},
	{"signed", DG_INTEGER},
	{"serial", DG_INTEGER},
	{"serial4", DG_INTEGER},
	{"text", DG_TEXT},
	{"string", DG_TEXT},
	{"bigint", DG_BIGINT},
	{"int8", DG_BIGINT},
	{"int64", DG_BIGINT},
	{"long", DG_BIGINT},
	{"bigserial", DG_BIGINT},
	{"serial8", DG_BIGINT},
	{"smallint", DG_SMALLINT},
	{"int2", DG_SMALLINT},
	{"int16", DG_SMALLINT},
	{"short", DG_SMALLINT},
	{"smallserial", DG_SMALLINT},
	{"serial2", DG_SMALLINT},
	{"numeric", DG_NUMERIC},
	{"decimal", DG_NUMERIC},
	{"dec", DG_NUMERIC},
	{"real", DG_REAL},
	{"float4", DG_REAL},
	{"double precision", DG_DOUBLE},
	{"double", DG_DOUBLE},
	{"float", DG_DOUBLE},
	{"float8", DG_DOUBLE},
	{"float64", DG_DOUBLE},
	{"character varying", DG_VARCHAR},
	{"varchar", DG_VARCHAR},
	{"char varying", DG_VARCHAR},
	{"nchar varying", DG_VARCHAR},
	{"national character varying", DG_VARCHAR},
	{"national char varying", DG_VARCHAR},
	{"character", DG_CHAR},
	{"char", DG_CHAR},
	{"nchar", DG_CHAR},
	{"national character", DG_CHAR},
	{"national char", DG_CHAR},
	{"bpchar", DG_BPCHAR},
	{"boolean", DG_BOOLEAN},
	{"bool", DG_BOOLEAN},
	{"logical", DG_BOOLEAN},
	{"date", DG_DATE},
	{"timestamp without time zone", DG_TIMESTAMP},
	{"timestamp", DG_TIMESTAMP},
	{"datetime", DG_TIMESTAMP},
	{"timestamp with time zone", DG_TIMESTAMPTZ},
	{"timestamptz", DG_TIMESTAMPTZ},
	{"time without time zone", DG_TIME},
	{"time", DG_TIME},
	{"time with time zone", DG_TIMETZ},
	{"timetz", DG_TIMETZ},
	{"interval", DG_INTERVAL},
	{"bytea", DG_BYTEA},
	{"blob", DG_BYTEA},
	{"binary", DG_BYTEA},
	{"varbinary", DG_BYTEA},
	{"bit", DG_BIT},
	{"bit varying", DG_VARBIT},
	{"varbit", DG_VARBIT},
	{"json", DG_JSON_TEXT},
	{"jsonb", DG_JSONB},
	{"number", DG_NUMBER},
	{"array", DG_ANY_ARRAY},
	{"object", DG_OBJECT},
	{"null", DG_NULL},
	{"mixed", DG_MIXED},
};

static const struct
{
	const char *name;
	DgBase base;
} categories[] = {
	[DG_ANY_INTEGER] = {"any integer", DG_BIGINT},
	[DG_ANY_STRING] = {"any string", DG_TEXT},
	[DG_ANY_TIMESTAMP] = {"any timestamp", DG_TIMESTAMPTZ},
	[DG_ANY_TIME] = {"any time", DG_TIME},
	[DG_ANY_DATE] = {"any date", DG_TIMESTAMPTZ},
	[DG_ANY_LIST] = {"any list", DG_ANY_ARRAY},
};

/* clang-format off */
static const char *const interval_fields[] = {
	" year", " month", " day", " hour", " minute", " second", " year to month", " day to hour",
	" day to minute", " day to second", " hour to minute", " hour to second", " minute to second",
};
/* clang-format on */

static bool
is_word_byte(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '"' || (c & 0x80);
}

/* Outside quotes: lower case, and a space only between two words. */
static char *
folded(const char *text)
{
	char *result = dg_lower(text);
	const char *lower = result;
	char *end = result;
	bool quoted = false;
	bool spaced = false;

	for (size_t i = 0; text[i] != '\0'; i++)
	{
		char c = (quoted ? text : lower)[i];

		if (!quoted && strchr(" \t\r\n", c) != NULL)
		{
			spaced = true;
			continue;
		}
		if (spaced && end > result && (is_word_byte(end[-1]) || end[-1] == ')') && is_word_byte(c))
			*end++ = ' ';
		spaced = false;
		quoted ^= c == '"';
		*end++ = c;
	}
	*end = '\0';
	return result;
}

/* PostgreSQL ignores bounds and dimensions, and so do we. */
static bool
cut_array_suffix(char *name)
{
	size_t length = strlen(name);
	size_t whole = length;
	char *bracket;

	while ((bracket = strrchr(name, '[')) != NULL &&
		   strcmp(bracket + 1 + strspn(bracket + 1, "0123456789"), "]") == 0)
	{
		*bracket = '\0';
		length = (size_t) (bracket - name);
	}
	if (length > strlen(" array") && strcmp(name + length - strlen(" array"), " array") == 0)
	{
		length -= strlen(" array");
		name[length] = '\0';
	}
	return length < whole;
}

/* The name less a modifier of whole numbers, which goes into type. Any other is left in place. */
static const char *
take_modifiers(const char *name, DgType *type)
{
	const char *open = strchr(name, '(');
	const char *at = open;

	if (open == NULL)
		return name;
	while (*at != ')')
	{
		char *end;
		long value = strtol(at + 1, &end, 10);

		if (end == at + 1 || (*end != ',' && *end != ')') || labs(value) > MAX_MODIFIER ||
			type->modifier_count == DG_MAX_MODIFIERS)
			return name;
		type->modifiers[type->modifier_count++] = (int) value;
		at = end;
	}
	return dg_format("%.*s%s", (int) (open - name), name, at + 1);
}

static DgBase
base_spelled(const char *words)
{
	for (int i = 0; i < DG_LENGTH(spellings); i++)
		if (strcmp(words, spellings[i].spelling) == 0)
			return spellings[i].base;
	return DG_OTHER;
}

static const char *
take_interval_fields(const char *words, DgType *type)
{
	if (strncmp(words, "interval ", strlen("interval ")) != 0)
		return words;
	for (int i = 0; i < DG_LENGTH(interval_fields); i++)
		if (strcmp(words + strlen("interval"), interval_fields[i]) == 0)
			type->fields = interval_fields[i];
	return type->fields ? "interval" : words;
}

static void
settle_modifiers(DgType *type, const char *words)
{
	if (type->modifier_count != 1)
		return;
	if (type->base == DG_NUMERIC || type->base == DG_NUMBER)
		type->modifier_count = 2;
	else if (type->base == DG_BPCHAR)
		type->base = DG_CHAR;
	else if (strcmp(words, "string") == 0)
		type->base = DG_VARCHAR;
	else if (strcmp(words, "float") == 0 && type->modifiers[0] > 0 &&
			 type->modifiers[0] <= DOUBLE_BITS)
	{
		type->base = type->modifiers[0] <= REAL_BITS ? DG_REAL : DG_DOUBLE;
		type->modifier_count = 0;
	}
}

DgType
dg_type_parse(const char *text)
{
	char *name = folded(text);
	DgType type = {.is_array = cut_array_suffix(name)};
	const char *words;

	if (strncmp(name, "pg_catalog.", strlen("pg_catalog.")) == 0)
		name += strlen("pg_catalog.");

	/* The catalogs and information_schema call an array of int4 "_int4". */
	if (name[0] == '_' && name[1] != '\0' && !type.is_array && strchr(name, '.') == NULL)
	{
		type.is_array = true;
		name++;
	}
	words = take_interval_fields(take_modifiers(name, &type), &type);
	type.base = base_spelled(words);
	for (int i = DG_ANY_INTEGER; type.base == DG_OTHER && i < DG_LENGTH(categories); i++)
		if (!type.is_array && strcmp(name, categories[i].name) == 0)
			return (DgType){.base = categories[i].base, .category = (DgTypeCategory) i};
	if (type.base == DG_OTHER)
		return (DgType){.name = name, .is_array = type.is_array};
	settle_modifiers(&type, words);
	return type;
}

static const char *
spell(DgType type, const char *name, const char *after)
{
	const char *modifier = "";

	if (type.modifier_count == 1)
		modifier = dg_format("(%d)", type.modifiers[0]);
	else if (type.modifier_count == 2)
		modifier = dg_format("(%d,%d)", type.modifiers[0], type.modifiers[1]);
	return dg_format("%s%s%s%s%s", name, type.fields ? type.fields : "", modifier, after,
					 type.is_array ? "[]" : "");
}

const char *
dg_type_sql(DgType type)
{
	return spell(type, type.base == DG_OTHER ? type.name : bases[type.base].sql,
				 bases[type.base].after);
}

const char *
dg_type_family(DgType type)
{
	return bases[type.base].family;
}

const char *
dg_type_family_text(DgType type)
{
	return dg_type_family(type) ? spell(type, dg_type_family(type), "") : dg_type_sql(type);
}
