/*
 * The fields of a description's line, as the values of a catalog's columns.
 *
 * No parse tree comes from the other server. A pg_node_tree gets that server's printed text, as a
 * String node where the real tree has an expression or a query.
 */
#include "postgres.h"

#include "catalog/pg_index.h"
#include "catalog/pg_partitioned_table.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "nodes/value.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "catalog/described/printed.h"
#include "catalog/described/rows.h"
#include "catalog/described/values.h"
#include "server/compat.h"
#include "server/value.h"

DgInput
dg_input_for(Form_pg_attribute column)
{
	DgInput input = {.column = column};
	Oid function;

	getTypeInputInfo(column->atttypid, &function, &input.parameter);
	fmgr_info(function, &input.function);
	return input;
}

static DgStrings
strings_in(Datum array)
{
	return array ? dg_strings_from_array(DatumGetArrayTypeP(array), "description") : (DgStrings){0};
}

DgStrings
dg_described_strings(const char *text)
{
	return strings_in(OidInputFunctionCall(F_ARRAY_IN, (char *) text, TEXTOID, -1));
}

/* Each item is a role's OID, a privilege, and whether the role may grant it. */
static Datum
acl_from(DgStrings items)
{
	size_t size = ACL_N_SIZE(items.count);

	/* A column's default list is empty and, unlike other empty arrays, has a dimension. */
	Acl *acl = repalloc(acldefault(OBJECT_COLUMN, InvalidOid), size);

	SET_VARSIZE(acl, size);
	ACL_NUM(acl) = items.count;
	for (int i = 0; i < items.count; i++)
	{
		char *rest;
		char *role = strtok_r(pstrdup(items.items[i]), " ", &rest);
		char *privilege = role ? strtok_r(NULL, " ", &rest) : NULL;
		char *is_grantable = privilege ? strtok_r(NULL, " ", &rest) : NULL;

		if (is_grantable == NULL)
			dg_malformed_description("A grant is incomplete.");
		ACL_DAT(acl)
		[i] = *DatumGetAclItemP(
			DirectFunctionCall4(makeaclitem, DirectFunctionCall1(oidin, CStringGetDatum(role)),
								ObjectIdGetDatum(InvalidOid), CStringGetTextDatum(privilege),
								DirectFunctionCall1(boolin, CStringGetDatum(is_grantable))));
	}
	return PointerGetDatum(acl);
}

/* They come as text, so that the other server converts their encoding. */
static Datum
trigger_arguments_from(DgStrings arguments)
{
	DgBuffer bytes = {0};

	dg_buffer_add(&bytes, "");
	for (int i = 0; i < arguments.count; i++)
		dg_buffer_append(&bytes, arguments.items[i], strlen(arguments.items[i]) + 1);
	return dg_bytea(bytes.data, bytes.length).datum;
}

static List *
nodes_of(DgStrings texts)
{
	List *nodes = NIL;

	for (int i = 0; i < texts.count; i++)
		nodes = lappend(nodes, makeString((char *) texts.items[i]));
	return nodes;
}

static List *
keys_from(const char *text, Datum columns)
{
	const int2vector *numbers = (const int2vector *) DatumGetPointer(columns);

	return nodes_of(dg_printed_keys(text, numbers->values, numbers->dim1));
}

static bool
is_column(Form_pg_attribute column, Oid table, AttrNumber number)
{
	return column->attrelid == table && column->attnum == number;
}

static void *
tree_from(Form_pg_attribute column, const char *text, const Datum *row)
{
	if (is_column(column, IndexRelationId, Anum_pg_index_indexprs))
		return keys_from(text, row[Anum_pg_index_indkey - 1]);
	if (is_column(column, PartitionedRelationId, Anum_pg_partitioned_table_partexprs))
		return keys_from(text, row[Anum_pg_partitioned_table_partattrs - 1]);
	if (is_column(column, ProcedureRelationId, Anum_pg_proc_proargdefaults))
		return nodes_of(dg_printed_expressions(text));
	if (is_column(column, ProcedureRelationId, Anum_pg_proc_prosqlbody))
		return list_make1(nodes_of(
			dg_printed_statements(text, NameStr(*DatumGetName(row[Anum_pg_proc_proname - 1])),
								  strings_in(row[Anum_pg_proc_proargnames - 1]))));
	if (is_column(column, RewriteRelationId, Anum_pg_rewrite_ev_action))
		return list_make1(makeString((char *) dg_printed_query(text)));
	if (is_column(column, TriggerRelationId, Anum_pg_trigger_tgqual))
		return makeString((char *) dg_printed_condition(text));
	return makeString((char *) dg_printed_expression(text));
}

Datum
dg_described_value(DgInput *input, const char *text, const Datum *row)
{
	Form_pg_attribute column = input->column;
	Datum value;

	if (column->atttypid == PG_NODE_TREEOID)
		return CStringGetTextDatum(nodeToString(tree_from(column, text, row)));
	if (column->atttypid == ACLITEMARRAYOID)
		return acl_from(dg_described_strings(text));
	if (is_column(column, TriggerRelationId, Anum_pg_trigger_tgargs))
		return trigger_arguments_from(dg_described_strings(text));

	value = InputFunctionCall(&input->function, (char *) text, input->parameter, -1);
	if (input->function.fn_oid == F_ARRAY_IN && (ARR_NDIM(DatumGetArrayTypeP(value)) != 1 ||
												 array_contains_nulls(DatumGetArrayTypeP(value))))
		dg_malformed_description(psprintf("%s is not a list.", NameStr(column->attname)));
	return value;
}
