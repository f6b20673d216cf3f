/*
 * Reads the text of a description, which anyone may have written.
 *
 * Each line is a row as the server prints one, and its first field says what it is. Most are rows
 * of a catalog. The columns that a line does not give are zero or null.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_publication.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "catalog/described/load.h"
#include "catalog/described/sections.h"
#include "catalog/described/values.h"

#define FIRST_LINE "(format,1)\n"
#define MAX_DESCRIPTION_BYTES ((size_t) 256 * 1024 * 1024)
#define MAX_LINE_BYTES (8 * 1024 * 1024)
#define MAX_FIELDS 24
#define MAX_CATALOG_COLUMNS 64
#define EXPECTED_ROWS 64

/* The rows take about four times the room of their text, and the shapes get the rest. */
#define MEMORY_PER_BYTE 8
#define MEMORY_FOR_SHAPES ((size_t) 256 * 1024 * 1024)

typedef struct Line
{
	const char *fields[MAX_FIELDS]; /* NULL for a null */
	int count;
} Line;

/* How the lines of one section become rows. */
typedef struct Layout
{
	TupleDesc descriptor;
	DgInput inputs[MAX_FIELDS];
	int input_count;
	Datum values[MAX_CATALOG_COLUMNS]; /* of a row that has nothing but the constants */
	bool nulls[MAX_CATALOG_COLUMNS];
} Layout;

typedef struct Loading
{
	DgDescribed *described;
	Layout **layouts; /* made on first use */
	int line_number;
} Loading;

/* Reads up to a comma or parenthesis outside quotes, and leaves the text there. */
static const char *
read_field(const char **text)
{
	const char *at = *text;
	size_t length = strcspn(at, ",)\n");
	StringInfoData field;

	if (*at != '"')
	{
		*text += length;
		return length > 0 ? pnstrdup(at, length) : NULL;
	}
	initStringInfo(&field);
	for (at++; *at != '"' || at[1] == '"'; at++)
	{
		at += *at == '"' || *at == '\\';
		if (*at == '\0')
			dg_malformed_description("A quotation does not end.");
		appendStringInfoCharMacro(&field, *at);
	}
	*text = at + 1;
	return field.data;
}

static Line
read_line(const char **text)
{
	const char *start = *text;
	Line line = {0};

	if (**text == '\0')
		dg_malformed_description("It is cut short.");
	while (**text == (line.count == 0 ? '(' : ',') && line.count < MAX_FIELDS)
	{
		++*text;
		line.fields[line.count++] = read_field(text);
	}
	if (line.fields[0] == NULL || strncmp(*text, ")\n", 2) != 0)
		dg_malformed_description("A line is not a row.");
	*text += 2;
	if (*text - start > MAX_LINE_BYTES)
		dg_fail(DG_PAST_LIMIT, "a described definition can have at most %d MB",
				MAX_LINE_BYTES >> 20);
	return line;
}

static void
require_fields(const Line *line, int count)
{
	if (line->count != count + 1)
		dg_malformed_description(
			psprintf("A line has %d fields, and should have %d.", line->count, count + 1));
}

static void
add_column(Layout *layout, char *name)
{
	char *constant = strchr(name, '=');

	if (constant != NULL)
		*constant++ = '\0';
	for (int i = 0; i < layout->descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(layout->descriptor, i);
		DgInput input;

		if (strcmp(NameStr(column->attname), name) != 0)
			continue;
		input = dg_input_for(column);
		if (constant == NULL)
			layout->inputs[layout->input_count++] = input;
		else
			layout->values[i] = dg_described_value(&input, constant, layout->values);
	}
}

static Layout *
layout_of(DgDescribed *described, const DgSection *section)
{
	static const NameData no_name;
	MemoryContext caller = MemoryContextSwitchTo(described->memory);
	Layout *layout = palloc0(sizeof(Layout));
	Relation table = table_open(section->table, AccessShareLock);
	char *rest;

	layout->descriptor = CreateTupleDescCopyConstr(RelationGetDescr(table));
	table_close(table, AccessShareLock);
	dg_id_map_put(described->descriptors, section->table, layout->descriptor);
	for (int i = 0; i < layout->descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(layout->descriptor, i);

		layout->nulls[i] = !column->attnotnull || column->attlen < 0;
		if (!layout->nulls[i] && !column->attbyval)
			layout->values[i] = NameGetDatum(&no_name);
	}
	for (char *name = strtok_r(pstrdup(section->columns), " ", &rest); name != NULL;
		 name = strtok_r(NULL, " ", &rest))
		add_column(layout, name);
	MemoryContextSwitchTo(caller);
	return layout;
}

static void
list_under(DgDescribed *described, uint64 key, HeapTuple row)
{
	dg_id_map_put(described->rows, key, lappend(dg_id_map_get(described->rows, key), row));
}

/* Schemas come first. */
static void
list_overload(DgDescribed *described, HeapTuple row)
{
	Form_pg_proc function = (Form_pg_proc) GETSTRUCT(row);
	Form_pg_namespace schema = dg_scan_first(dg_described_scan(
		described, NamespaceRelationId, Anum_pg_namespace_oid, function->pronamespace));
	const char *key;

	if (schema == NULL)
		return;
	key = dg_described_function_key(NameStr(schema->nspname), NameStr(function->proname));
	dg_map_put(&described->overloads, key, lappend(dg_map_get(&described->overloads, key), row));
}

static void
add_row(DgDescribed *described, const DgSection *section, Layout *layout, const Line *line)
{
	Datum values[MAX_CATALOG_COLUMNS];
	bool nulls[MAX_CATALOG_COLUMNS];
	MemoryContext scratch;
	HeapTuple row;

	require_fields(line, layout->input_count);
	memcpy(values, layout->values, sizeof(values));
	memcpy(nulls, layout->nulls, sizeof(nulls));
	for (int i = 0; i < layout->input_count; i++)
	{
		Form_pg_attribute column = layout->inputs[i].column;
		const char *text = line->fields[i + 1];

		if (text == NULL && column->attnotnull)
			dg_malformed_description(psprintf("%s is null.", NameStr(column->attname)));
		if (text == NULL)
			continue;
		values[column->attnum - 1] = dg_described_value(&layout->inputs[i], text, values);
		nulls[column->attnum - 1] = false;
	}

	scratch = MemoryContextSwitchTo(described->memory);
	row = heap_form_tuple(layout->descriptor, values, nulls);
	if (section->is_sound != NULL && !section->is_sound(described, layout->descriptor, row))
		dg_malformed_description(psprintf("A row of %s contradicts itself.", section->name));
	for (int i = 0; i < DG_MOST_KEYS && section->keys[i] != 0; i++)
		list_under(described,
				   dg_described_key(section->table, section->keys[i],
									DatumGetObjectId(values[section->keys[i] - 1])),
				   row);
	if (section->table == PublicationRelationId)
		list_under(described, dg_described_key(section->table, 0, 0), row);
	if (section->table == ProcedureRelationId)
		list_overload(described, row);
	MemoryContextSwitchTo(scratch);
}

static Oid
oid_from(const char *text)
{
	return DatumGetObjectId(DirectFunctionCall1(oidin, CStringGetDatum(text)));
}

static bool
is_note(const Line *line, const char *name, int count)
{
	if (strcmp(line->fields[0], name) != 0)
		return false;
	require_fields(line, count);
	for (int i = 1; i <= count; i++)
		if (line->fields[i] == NULL)
			dg_malformed_description(psprintf("A field of a %s is null.", name));
	return true;
}

/* The lines that are rows of no catalog. */
static void
add_note(DgDescribed *described, const Line *line)
{
	MemoryContext scratch = MemoryContextSwitchTo(described->memory);
	const char *const *fields = line->fields;

	if (is_note(line, "selection", 2))
	{
		described->include = dg_described_strings(fields[1]);
		described->exclude = dg_described_strings(fields[2]);
	}
	else if (is_note(line, "relation", 2))
	{
		List **list = strcmp(fields[2], "t") == 0 ? &described->named : &described->in_schemas;

		*list = lappend_oid(*list, oid_from(fields[1]));
	}
	else if (is_note(line, "function", 1))
		described->functions = lappend_oid(described->functions, oid_from(fields[1]));
	else if (is_note(line, "period", 1))
		dg_id_map_put(described->periods, oid_from(fields[1]), described);
	else if (is_note(line, "spelling", 3))
		dg_id_map_put(described->spellings,
					  dg_type_key(oid_from(fields[1]), pg_strtoint32(fields[2])),
					  pstrdup(fields[3]));
	else
		dg_malformed_description("A line is of no known kind.");
	MemoryContextSwitchTo(scratch);
}

static void
add_line(Loading *loading, const Line *line)
{
	for (int i = 0; i < dg_section_count; i++)
		if (strcmp(line->fields[0], dg_sections[i].name) == 0)
		{
			if (loading->layouts[i] == NULL)
				loading->layouts[i] = layout_of(loading->described, &dg_sections[i]);
			add_row(loading->described, &dg_sections[i], loading->layouts[i], line);
			return;
		}
	add_note(loading->described, line);
}

static void
name_line(void *loading)
{
	errcontext("row %d of the description of a database", ((Loading *) loading)->line_number);
}

static DgDescribed *
empty_description(size_t length)
{
	DgDescribed *described = palloc0(sizeof(DgDescribed));

	described->memory = CurrentMemoryContext;
	described->memory_limit = MemoryContextMemAllocated(CurrentMemoryContext, true) +
							  length * MEMORY_PER_BYTE + MEMORY_FOR_SHAPES;
	described->descriptors = dg_id_map(CurrentMemoryContext, dg_section_count);
	described->rows = dg_id_map(CurrentMemoryContext, EXPECTED_ROWS);
	described->spellings = dg_id_map(CurrentMemoryContext, EXPECTED_ROWS);
	described->periods = dg_id_map(CurrentMemoryContext, EXPECTED_ROWS);
	return described;
}

DgDescribed *
dg_load_description(const char *text)
{
	size_t length = strlen(text);
	Loading loading = {empty_description(length), palloc0(dg_section_count * sizeof(Layout *)), 1};
	ErrorContextCallback context = {error_context_stack, name_line, &loading};
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard line", ALLOCSET_DEFAULT_SIZES);

	if (length > MAX_DESCRIPTION_BYTES)
		dg_fail(DG_PAST_LIMIT, "a description can have at most %zu MB",
				MAX_DESCRIPTION_BYTES >> 20);
	if (strncmp(text, FIRST_LINE, strlen(FIRST_LINE)) != 0)
		dg_malformed_description("It is not of the format that this version reads.");

	error_context_stack = &context;
	MemoryContextSwitchTo(scratch);
	for (text += strlen(FIRST_LINE); strcmp(text, "(end)\n") != 0; MemoryContextReset(scratch))
	{
		Line line;

		loading.line_number++;
		dg_described_checkpoint(loading.described);
		line = read_line(&text);
		add_line(&loading, &line);
	}
	MemoryContextSwitchTo(loading.described->memory);
	MemoryContextDelete(scratch);
	error_context_stack = context.previous;
	return loading.described;
}
