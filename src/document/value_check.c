/*
 * Hands a document's values to the input functions of the contract's types, as COPY would.
 *
 * An input function reports a bad value only by raising an error, and catching one takes a
 * subtransaction. So values wait in a batch that shares one, and a path is checked no further after
 * its first bad value.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "core/shape/inferred.h"
#include "core/shape/tree.h"
#include "core/shape/type_name.h"
#include "core/shape/types.h"
#include "core/support/path.h"
#include "document/value_check.h"
#include "document/value_input.h"
#include "server/attempt.h"

#define BATCH_VALUES 4096
#define BATCH_BYTES (256 * 1024)

/* What a path of the document is in the contract. */
typedef struct Place
{
	const DgNode *node;
	const DgColumn *column;
	bool is_element; /* of an array type, and so has the array's node */
	DgMap children;	 /* by name; filled when first needed */
} Place;

typedef struct Waiting
{
	DgPathNode *node;
	size_t line;
	int offset;
} Waiting;

typedef struct Checker
{
	DgValueChecker methods;
	const DgShape *contract;
	DgOrigin format;
	DgMap places; /* by the document's path */
	MemoryContext scratch;

	StringInfoData texts;
	Waiting waiting[BATCH_VALUES];
	int count;
	int next; /* the one that is being checked */
} Checker;

static const struct
{
	int sqlstate;
	const char *reason;
} reasons[] = {
	{ERRCODE_STRING_DATA_RIGHT_TRUNCATION, "too long"},
	{ERRCODE_STRING_DATA_LENGTH_MISMATCH, "of the wrong length"},
	{ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, "out of range"},
	{ERRCODE_DATETIME_FIELD_OVERFLOW, "out of range"},
	{ERRCODE_UNTRANSLATABLE_CHARACTER, "not in the database's encoding"},
};

static const char *
name_key(const Checker *checker, const char *name)
{
	return dg_shape_rule(checker->contract, DG_IGNORE_CASE) ? dg_without_case(name) : name;
}

static Place *
new_place(const DgNode *node, const DgColumn *column)
{
	Place *place = palloc0(sizeof(Place));

	place->node = node;
	place->column = column;
	return place;
}

/* An array's column describes its elements too, in any number of dimensions. */
static Place *
element_of(Place *array)
{
	const char *type = array->column ? dg_storage_type(array->column) : NULL;
	DgType parsed = dg_type_parse(type ? type : "");
	DgColumn *element;
	Place *place;

	if (type == NULL || !parsed.is_array)
		return array->is_element ? array : NULL;
	parsed.is_array = false;
	element = palloc(sizeof(DgColumn));
	*element = *array->column;
	element->type = parsed.base == DG_OTHER ? parsed.name : dg_type_sql(parsed);
	element->base_types = (DgStrings){0};
	place = new_place(array->node, element);
	place->is_element = true;
	return place;
}

static Place *
child_of(const Checker *checker, Place *parent, const char *name)
{
	DgNodes children = parent->node->children;
	const DgNode *child;

	if (parent->children.size == 0)
		for (int i = 0; i < children.count; i++)
			dg_map_put(&parent->children, name_key(checker, children.items[i]->name),
					   children.items[i]);
	child = dg_map_get(&parent->children, name_key(checker, name));
	if (child == NULL)
		child = dg_map_get(&parent->children, name_key(checker, dg_path_step_key(name)));
	if (child != NULL)
		return new_place(child, child->column);
	return strcmp(name, DG_ELEMENT) == 0 ? element_of(parent) : NULL;
}

/* A flat format has every path at the top, even where the contract nests it. */
static void
list_at_top(const Checker *checker, Place *top, const DgNode *node)
{
	dg_checkpoint();
	for (int i = 0; i < node->children.count; i++)
	{
		const DgNode *child = node->children.items[i];

		if (child->is_field)
			continue;
		dg_map_put(&top->children, name_key(checker, child->path), child);
		list_at_top(checker, top, child);
	}
}

/* A contract from samples has types such as "date", which say less than PostgreSQL's do. */
static bool
has_server_type(const Checker *checker, const DgColumn *column)
{
	DgInferred inferred;

	return column->type != NULL && !(dg_shape_is_document(checker->contract) &&
									 dg_inferred_from_name(column->type, &inferred));
}

static void *
find_check(DgValueChecker *methods, DgPathNode *node)
{
	Checker *checker = (Checker *) methods;
	Place *parent = dg_map_get(&checker->places, node->parent->path);
	const char *name = node->path + strlen(node->parent->path);
	Place *place;
	DgValueInput *input;

	if (parent == NULL)
		return NULL;
	name += node->parent->parent != NULL && name[0] == '.';
	place = child_of(checker, parent, pg_any_to_server(name, (int) strlen(name), PG_UTF8));
	if (place == NULL)
		return NULL;
	dg_map_put(&checker->places, node->path, place);
	if (!has_server_type(checker, place->column))
		return NULL;
	input = dg_value_input(place->column, checker->format == DG_JSON);
	node->facts.is_checked = input != NULL;
	return input;
}

static void
note_misfit(const Waiting *value, int sqlstate)
{
	DgFacts *facts = &value->node->facts;

	facts->misfit_line = value->line;
	facts->misfit_reason = "not valid";
	for (int i = 0; i < DG_LENGTH(reasons); i++)
		if (reasons[i].sqlstate == sqlstate)
			facts->misfit_reason = reasons[i].reason;
	value->node->check = NULL;
}

static void
check_batch(void *state)
{
	Checker *checker = state;

	for (; checker->next < checker->count; checker->next++)
	{
		const Waiting *value = &checker->waiting[checker->next];
		const char *text = checker->texts.data + value->offset;

		dg_checkpoint();
		if (value->node->check == NULL)
			continue;
		if (GetDatabaseEncoding() != PG_UTF8)
			text = pg_any_to_server(text, (int) strlen(text), PG_UTF8);
		dg_load_value(value->node->check, text);
	}
}

void
dg_finish_value_checks(DgValueChecker *methods)
{
	Checker *checker = (Checker *) methods;
	MemoryContext caller = MemoryContextSwitchTo(checker->scratch);

	/* The error's own message quotes the value, so only its code is used. */
	for (checker->next = 0; checker->next < checker->count; checker->next++)
	{
		const ErrorData *error = dg_attempt(check_batch, checker);

		if (error != NULL)
			note_misfit(&checker->waiting[checker->next], error->sqlerrcode);
		MemoryContextReset(checker->scratch);
	}
	checker->count = 0;
	resetStringInfo(&checker->texts);
	MemoryContextSwitchTo(caller);
}

static void
add_value(DgValueChecker *methods, DgPathNode *node, const char *text, size_t length, size_t line)
{
	Checker *checker = (Checker *) methods;

	if (text == NULL)
	{
		dg_finish_value_checks(methods);
		if (node->check != NULL)
			note_misfit(&(Waiting){.node = node, .line = line}, ERRCODE_UNTRANSLATABLE_CHARACTER);
		return;
	}
	checker->waiting[checker->count++] = (Waiting){node, line, checker->texts.len};
	appendBinaryStringInfo(&checker->texts, text, (int) length);
	appendStringInfoCharMacro(&checker->texts, '\0');
	if (checker->count == BATCH_VALUES || checker->texts.len >= BATCH_BYTES)
		dg_finish_value_checks(methods);
}

DgValueChecker *
dg_value_checker(const DgShape *contract, DgOrigin format)
{
	Checker *checker = palloc0(sizeof(Checker));
	Place *top = new_place(dg_tree(contract, &(DgShape){.origin = format}), NULL);

	checker->methods = (DgValueChecker){find_check, add_value};
	checker->contract = contract;
	checker->format = format;
	checker->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard values", ALLOCSET_DEFAULT_SIZES);
	initStringInfo(&checker->texts);
	dg_map_put(&checker->places, "", top);
	if (format == DG_CSV || format == DG_KV)
		list_at_top(checker, top, top->node);
	return &checker->methods;
}
