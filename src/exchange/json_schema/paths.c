/*
 * Unfolds a JSON Schema into the paths of a document's shape.
 *
 * Schemas that refer to each other can have more paths than anyone could use. So paths are unfolded
 * level by level, and once there are too many, those that are left accept anything.
 */
#include "postgres.h"

#include "core/support/path.h"
#include "exchange/json_schema/paths.h"
#include "server/json_writer.h"
#include "server/reading_json.h"

#define MAX_UNFOLDED_PATHS 10000

/* Every path repeats its parent's, so a long one would multiply the file. */
#define MAX_PARENT_BYTES 1000

/* The type that accepts any value, and anything under it. */
#define ANY_TYPE "json"

/* The first row that has all of a value's kinds, null aside, gives its type. */
static const struct
{
	int kinds;
	const char *type;
} column_types[] = {
	{0, ANY_TYPE},
	{DG_KIND_STRING, "string"},
	{DG_KIND_BOOLEAN, "boolean"},
	{DG_KIND_INTEGER, "integer"},
	{DG_KIND_NUMBER, "number"},
	{DG_KIND_OBJECT, "object"},
	{DG_KIND_ARRAY, "array"},
	{DG_KIND_ANY, ANY_TYPE},
};

typedef struct Position
{
	DgColumn column;
	List *schemas;	/* of DgSchema */
	List *children; /* of Position */
} Position;

typedef struct Unfolding
{
	DgSchemaFile *file;
	DgDraft *draft;
	List *queue; /* of every Position but the root, level by level */
	DgStrings maps;
	bool is_open; /* some object may have keys that its schema does not list */
	int cut_off;  /* the containers that were not unfolded */
} Unfolding;

static Position *
add_child(Unfolding *unfolding, Position *parent, const char *step)
{
	Position *child = palloc0(sizeof(Position));

	child->column.name = dg_path_join(parent->column.name, step);
	parent->children = lappend(parent->children, child);
	unfolding->queue = lappend(unfolding->queue, child);
	return child;
}

static void
add_schema(Unfolding *unfolding, Position *position, const DgYaml *node, const DgSchema *outer)
{
	if (node != NULL)
		position->schemas =
			lappend(position->schemas, dg_schema_inside(unfolding->file, node, outer));
}

static const DgYaml *
node_of(const ListCell *schema)
{
	return ((const DgSchema *) lfirst(schema))->place.node;
}

/* The keyword's value in the first of the value's schemas that has it, or NULL. */
static const DgYaml *
keyword_of(const DgSchemaValue *value, const char *keyword)
{
	const DgYaml *found = NULL;
	ListCell *cell;

	foreach(cell, value->schemas)
		found = found ? found : dg_yaml_get(node_of(cell), keyword);
	return found;
}

static void
report(const Unfolding *unfolding, const Position *position, const char *cause)
{
	const char *path = position->column.name;

	ereport(NOTICE,
			errmsg("[%s] %s %s: it has %s", unfolding->draft->name,
				   path[0] != '\0' ? psprintf("path '%s'", path) : "the document",
				   position->children == NIL ? "accepts anything" : "is checked only in part",
				   cause));
}

static Position *
property(Unfolding *unfolding, Position *object, DgMap *by_key, const char *key)
{
	Position *child = dg_map_get(by_key, key);

	if (child == NULL)
	{
		child = add_child(unfolding, object, dg_path_step(key));
		child->column.optional = true;
		dg_map_put(by_key, key, child);
	}
	return child;
}

static void
add_properties(Unfolding *unfolding, Position *object, const DgSchemaValue *value)
{
	DgMap by_key = {0};
	ListCell *cell;

	foreach(cell, value->schemas)
	{
		DgYamlMembers members = dg_yaml_members(dg_yaml_mapping(node_of(cell), "properties"));

		for (int i = 0; i < members.count; i++)
			add_schema(unfolding, property(unfolding, object, &by_key, members.items[i].key),
					   members.items[i].value, lfirst(cell));
	}
	foreach(cell, value->schemas)
	{
		const DgYaml *required = dg_yaml_get(node_of(cell), "required");

		/* Many files still have draft 3's "required: true" on a property, which lists nothing. */
		if (required != NULL && required->kind != DG_YAML_SCALAR)
		{
			DgStrings keys = dg_yaml_texts(node_of(cell), "required");

			for (int i = 0; i < keys.count; i++)
				property(unfolding, object, &by_key, keys.items[i])->column.optional = false;
		}
	}
}

/* The schema of the keys that "properties" does not list. NULL if that depends on the key. */
static const DgYaml *
other_keys_of(const DgYaml *node)
{
	return dg_yaml_get(node, "patternProperties") ? NULL
												  : dg_yaml_get(node, "additionalProperties");
}

/* An object that lists no key is a map: its keys are data. */
static void
unfold_object(Unfolding *unfolding, Position *object, const DgSchemaValue *value)
{
	Position *entry = NULL;
	bool is_closed = false;
	ListCell *cell;

	add_properties(unfolding, object, value);
	if (object->children == NIL)
	{
		entry = add_child(unfolding, object, DG_ANY_KEY);
		entry->column.optional = true;
		DG_APPEND(unfolding->maps, object->column.name);
	}
	foreach(cell, value->schemas)
	{
		const DgYaml *others = other_keys_of(node_of(cell));

		is_closed |= others != NULL && dg_same(others->text, "false");
		if (entry != NULL)
			add_schema(unfolding, entry, others, lfirst(cell));
	}
	unfolding->is_open |= !is_closed;
}

/* The schemas of every element. A tuple's differ from place to place, and are left out. */
static List *
element_schemas(Unfolding *unfolding, DgSchemaValue *value)
{
	Position element = {0};
	ListCell *cell;

	foreach(cell, value->schemas)
	{
		const DgYaml *items = dg_yaml_get(node_of(cell), "items");

		if (dg_yaml_get(node_of(cell), "prefixItems") != NULL ||
			(items != NULL && items->kind == DG_YAML_SEQUENCE))
			value->left_out = "a tuple";
		else
			add_schema(unfolding, &element, items, lfirst(cell));
	}
	return element.schemas;
}

static const char *
type_of(int kinds)
{
	int row = 0;

	while ((kinds & ~DG_KIND_NULL & ~column_types[row].kinds) != 0)
		row++;
	return column_types[row].type;
}

/* Without "type", a value of another kind is valid too, but an object still needs its keys. */
static bool
lists_keys(const DgSchemaValue *value)
{
	return (value->kinds & DG_KIND_OBJECT) != 0 &&
		   (keyword_of(value, "properties") != NULL || keyword_of(value, "required") != NULL);
}

static void
unfold_content(Unfolding *unfolding, Position *position, DgSchemaValue *value)
{
	DgColumn *column = &position->column;
	bool is_array = strcmp(column->type, "array") == 0;
	bool is_object = strcmp(column->type, "object") == 0;

	if (!is_array && !is_object && !lists_keys(value))
		return;
	if (list_length(unfolding->queue) >= MAX_UNFOLDED_PATHS ||
		strlen(column->name) > MAX_PARENT_BYTES)
	{
		column->type = ANY_TYPE;
		unfolding->cut_off++;
	}
	else if (is_array)
	{
		List *schemas = element_schemas(unfolding, value);

		if (schemas != NIL || value->left_out == NULL)
			add_child(unfolding, position, DG_ELEMENT)->schemas = schemas;
		else
			column->type = ANY_TYPE;
	}
	else if (lists_keys(value) || value->left_out == NULL)
	{
		unfold_object(unfolding, position, value);
		column->type = is_object ? "object" : "mixed";
		unfolding->is_open |= !is_object;
	}
	else
		column->type = ANY_TYPE;
}

static void
unfold(Unfolding *unfolding, Position *position)
{
	DgSchemaValue value = dg_schema_value(unfolding->file, position->schemas);
	const DgYaml *description = keyword_of(&value, "description");
	DgColumn *column = &position->column;
	ListCell *cell;

	column->type = type_of(value.kinds);
	if (description != NULL && description->text != NULL && description->text[0] != '\0')
		column->description = description->text;
	if (value.kinds != 0 && (value.kinds & DG_KIND_NULL) == 0)
		column->not_null = DG_YES;
	if (unfolding->file->point_zero_is_whole && strcmp(column->type, "integer") == 0)
		dg_facts_to_change(column)->is_whole = true;

	/* OpenAPI requires such a property only in a response, or only in a request. */
	foreach(cell, value.schemas)
		if (unfolding->file->is_openapi && (dg_schema_says(node_of(cell), "readOnly") ||
											dg_schema_says(node_of(cell), "writeOnly")))
			column->optional = true;

	if (value.left_out == NULL && strcmp(column->type, ANY_TYPE) == 0 &&
		value.kinds != DG_KIND_ANY && (value.kinds & ~DG_KIND_NULL) != 0)
		value.left_out = "a choice of types";
	unfold_content(unfolding, position, &value);
	if (value.left_out != NULL &&
		(position->children != NIL || strcmp(column->type, ANY_TYPE) == 0))
		report(unfolding, position, value.left_out);
}

/* False if they all were optional already. */
static bool
make_keys_optional(const Position *object)
{
	bool had_required = false;
	ListCell *cell;

	foreach(cell, object->children)
	{
		Position *key = lfirst(cell);

		had_required |= !key->column.optional;
		key->column.optional = true;
	}
	return had_required;
}

/*
 * The top-level paths of a document are the keys of its records, whether it is one record or a list
 * of them. False if the document is a scalar.
 */
static bool
unfold_root(Unfolding *unfolding, Position *root)
{
	DgSchemaValue value = dg_schema_value(unfolding->file, root->schemas);
	bool is_list = strcmp(type_of(value.kinds), "array") == 0;
	bool is_record;

	if ((value.kinds & (DG_KIND_OBJECT | DG_KIND_ARRAY)) == 0)
		return false;
	if (is_list)
	{
		const char *left_out;

		root->schemas = element_schemas(unfolding, &value);
		left_out = value.left_out;
		value = dg_schema_value(unfolding->file, root->schemas);
		value.left_out = left_out ? left_out : value.left_out;
	}
	is_record = strcmp(type_of(value.kinds), "object") == 0;
	if (lists_keys(&value) || (is_record && value.left_out == NULL))
		unfold_object(unfolding, root, &value);
	else if (is_list && (value.kinds & DG_KIND_OBJECT) == 0)
	{
		Position *element = add_child(unfolding, root, DG_ELEMENT);

		element->schemas = root->schemas;
		element->column.optional = true;
		return true;
	}
	else if (value.left_out == NULL)
		value.left_out = "no properties";

	/* Records of another kind have no keys. A document with no "type" is taken for an object. */
	if (value.kinds != DG_KIND_OBJECT && (is_list || value.kinds != DG_KIND_ANY) &&
		make_keys_optional(root) && value.left_out == NULL)
		value.left_out = "records that need not be objects, so no key is required";
	unfolding->is_open |= value.kinds != DG_KIND_OBJECT;
	if (value.left_out != NULL)
		report(unfolding, root, value.left_out);
	return true;
}

static void
add_columns(DgShape *shape, const Position *parent)
{
	ListCell *cell;

	dg_checkpoint();
	foreach(cell, parent->children)
	{
		DG_APPEND(shape->columns, ((Position *) lfirst(cell))->column);
		add_columns(shape, lfirst(cell));
	}
}

static const DgFileReading *
reading_with(DgStrings maps)
{
	JsonbParseState *state = NULL;

	pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
	dg_json_put_strings(&state, "maps", maps, false);
	return dg_reading_from_jsonb(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
}

bool
dg_schema_read_paths(DgSchemaFile *file, const DgSchema *schema, DgDraft *draft)
{
	Unfolding unfolding = {.file = file, .draft = draft};
	Position root = {.column.name = "", .schemas = list_make1((DgSchema *) schema)};
	DgShape *shape = draft->shape;

	if (!unfold_root(&unfolding, &root))
		return false;
	for (int i = 0; i < list_length(unfolding.queue); i++)
		unfold(&unfolding, list_nth(unfolding.queue, i));
	add_columns(shape, &root);
	shape->reading = reading_with(unfolding.maps);

	if (root.children == NIL)
		shape->rules.values[DG_IGNORE_ADDITIONS] = DG_YES;
	else if (!unfolding.is_open)
		shape->rules.values[DG_CONSTRAINED_COLUMNS] = DG_YES;
	if (unfolding.cut_off > 0)
		ereport(
			NOTICE,
			errmsg(
				"[%s] %d of its deepest paths accept anything: it has too many paths, or too long ones",
				draft->name, unfolding.cut_off));
	return true;
}
