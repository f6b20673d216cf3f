/* The catalogs in a description. src/program/queries/describe.sql writes the same columns. */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_am.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_class.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_language.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_opclass.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_partitioned_table.h"
#include "catalog/pg_policy.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_publication.h"
#include "catalog/pg_publication_namespace.h"
#include "catalog/pg_publication_rel.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "utils/array.h"

#include "catalog/described/sections.h"
#include "server/compat.h"

/* Of an array or a vector. A null has none. */
static int
length_of(TupleDesc descriptor, HeapTuple row, AttrNumber column)
{
	bool is_null;
	Datum array = heap_getattr(row, column, descriptor, &is_null);

	return is_null ? 0 : ARR_DIMS(DatumGetArrayTypeP(array))[0];
}

/* A relation's columns come in order. */
static bool
is_sound_attribute(const DgDescribed *described, TupleDesc descriptor, HeapTuple row)
{
	Form_pg_attribute attribute = (Form_pg_attribute) GETSTRUCT(row);
	List *earlier = dg_id_map_get(
		described->rows,
		dg_described_key(AttributeRelationId, Anum_pg_attribute_attrelid, attribute->attrelid));
	int last = earlier ? ((Form_pg_attribute) GETSTRUCT((HeapTuple) llast(earlier)))->attnum : 0;

	return attribute->attnum > last && attribute->attnum <= MaxHeapAttributeNumber;
}

/* The reader does not follow a built-in type, and so would not notice a circle through one. */
static bool
is_sound_type(const DgDescribed *described, TupleDesc descriptor, HeapTuple row)
{
	Form_pg_type type = (Form_pg_type) GETSTRUCT(row);

	return type->typtype != TYPTYPE_DOMAIN || type->oid >= FirstGenbkiObjectId;
}

static bool
is_sound_constraint(const DgDescribed *described, TupleDesc descriptor, HeapTuple row)
{
	int columns = length_of(descriptor, row, Anum_pg_constraint_conkey);

	switch (((Form_pg_constraint) GETSTRUCT(row))->contype)
	{
		case CONSTRAINT_CHECK:
			return !heap_attisnull(row, Anum_pg_constraint_conbin, descriptor);
		case CONSTRAINT_FOREIGN:
			return columns > 0 && columns == length_of(descriptor, row, Anum_pg_constraint_confkey);
		case CONSTRAINT_EXCLUSION:
			return length_of(descriptor, row, Anum_pg_constraint_conexclop) > 0;
		default:
			return ((Form_pg_constraint) GETSTRUCT(row))->contype != CONSTRAINT_NOTNULL ||
				   columns > 0;
	}
}

static bool
is_sound_index(const DgDescribed *described, TupleDesc descriptor, HeapTuple row)
{
	Form_pg_index index = (Form_pg_index) GETSTRUCT(row);
	int keys = index->indnkeyatts;

	return keys > 0 && keys <= index->indnatts && index->indnatts == index->indkey.dim1 &&
		   length_of(descriptor, row, Anum_pg_index_indcollation) == keys &&
		   length_of(descriptor, row, Anum_pg_index_indclass) == keys &&
		   length_of(descriptor, row, Anum_pg_index_indoption) == keys;
}

static bool
is_sound_partition_key(const DgDescribed *described, TupleDesc descriptor, HeapTuple row)
{
	Form_pg_partitioned_table table = (Form_pg_partitioned_table) GETSTRUCT(row);
	int keys = table->partnatts;

	return keys > 0 && keys == table->partattrs.dim1 &&
		   length_of(descriptor, row, Anum_pg_partitioned_table_partcollation) == keys &&
		   length_of(descriptor, row, Anum_pg_partitioned_table_partclass) == keys;
}

/* A zero byte ends each argument. */
static bool
is_sound_trigger(const DgDescribed *described, TupleDesc descriptor, HeapTuple row)
{
	bool is_null;
	const bytea *arguments =
		DatumGetByteaPP(heap_getattr(row, Anum_pg_trigger_tgargs, descriptor, &is_null));
	int count = 0;

	for (size_t i = 0; i < VARSIZE_ANY_EXHDR(arguments); i++)
		count += VARDATA_ANY(arguments)[i] == '\0';
	return count == ((Form_pg_trigger) GETSTRUCT(row))->tgnargs;
}

static bool
is_sound_function(const DgDescribed *described, TupleDesc descriptor, HeapTuple row)
{
	Form_pg_proc function = (Form_pg_proc) GETSTRUCT(row);
	int all = length_of(descriptor, row, Anum_pg_proc_proallargtypes);
	int count = all > 0 ? all : function->pronargs;
	int modes = length_of(descriptor, row, Anum_pg_proc_proargmodes);
	int names = length_of(descriptor, row, Anum_pg_proc_proargnames);

	return function->pronargs == function->proargtypes.dim1 && (modes == 0 || modes == count) &&
		   (names == 0 || names == count);
}

const DgSection dg_sections[] = {
	{"pg_attribute", AttributeRelationId,
	 "attrelid attnum attname atttypid atttypmod attcollation attnotnull atthasdef attidentity "
	 "attgenerated attacl",
	 .keys = {Anum_pg_attribute_attrelid}, is_sound_attribute},
	{"pg_attrdef", AttrDefaultRelationId, "adrelid adnum adbin", .keys = {Anum_pg_attrdef_adrelid}},
	{"pg_class", RelationRelationId,
	 "oid relname relnamespace relowner relkind relpersistence relispartition relhasindex "
	 "relreplident relrowsecurity relforcerowsecurity relam reloptions relacl",
	 .keys = {Anum_pg_class_oid}},
	{"pg_constraint", ConstraintRelationId,
	 "oid conrelid contypid contype convalidated condeferrable condeferred conindid conparentid "
	 "confrelid confupdtype confdeltype confmatchtype conkey confkey confdelsetcols conexclop "
	 "conbin conenforced=true",
	 .keys = {Anum_pg_constraint_oid, Anum_pg_constraint_conrelid, Anum_pg_constraint_contypid},
	 is_sound_constraint},
	{"pg_index", IndexRelationId,
	 "indexrelid indrelid indnatts indnkeyatts indisunique indisprimary indisexclusion "
	 "indimmediate indisvalid indisreplident indnullsnotdistinct indkey indcollation indclass "
	 "indoption indexprs indpred",
	 .keys = {Anum_pg_index_indrelid}, is_sound_index},
	{"pg_type", TypeRelationId,
	 "oid typname typnamespace typtype typrelid typelem typbasetype typtypmod typnotnull "
	 "typdefaultbin typsubscript=pg_catalog.array_subscript_handler",
	 .keys = {Anum_pg_type_oid}, is_sound_type},
	{"pg_enum", EnumRelationId, "enumtypid enumlabel", .keys = {Anum_pg_enum_enumtypid}},
	{"pg_inherits", InheritsRelationId, "inhrelid inhparent", .keys = {Anum_pg_inherits_inhrelid}},
	{"pg_partitioned_table", PartitionedRelationId,
	 "partrelid partstrat partnatts partattrs partcollation partclass partexprs",
	 .keys = {Anum_pg_partitioned_table_partrelid}, is_sound_partition_key},
	{"pg_trigger", TriggerRelationId,
	 "tgrelid tgname tgfoid tgtype tgenabled tgconstraint tgconstrrelid tgdeferrable "
	 "tginitdeferred tgnargs tgattr tgargs tgqual tgoldtable tgnewtable",
	 .keys = {Anum_pg_trigger_tgrelid}, is_sound_trigger},
	{"pg_policy", PolicyRelationId,
	 "polrelid polname polcmd polpermissive polroles polqual polwithcheck",
	 .keys = {Anum_pg_policy_polrelid}},
	{"pg_rewrite", RewriteRelationId, "ev_class ev_action ev_type=1",
	 .keys = {Anum_pg_rewrite_ev_class}},
	{"pg_publication", PublicationRelationId,
	 "oid pubname puballtables pubinsert pubupdate pubdelete pubtruncate",
	 .keys = {Anum_pg_publication_oid}},
	{"pg_publication_namespace", PublicationNamespaceRelationId, "pnnspid pnpubid",
	 .keys = {Anum_pg_publication_namespace_pnnspid}},
	{"pg_publication_rel", PublicationRelRelationId, "prrelid prpubid prattrs prqual",
	 .keys = {Anum_pg_publication_rel_prrelid}},
	{"pg_proc", ProcedureRelationId,
	 "oid proname pronamespace prokind prolang proretset prorettype pronargs proargtypes "
	 "proallargtypes proargmodes proargnames proargdefaults prosrc probin prosqlbody",
	 .keys = {Anum_pg_proc_oid}, is_sound_function},
	{"pg_namespace", NamespaceRelationId, "oid nspname", .keys = {Anum_pg_namespace_oid}},
	{"pg_authid", AuthIdRelationId, "oid rolname", .keys = {Anum_pg_authid_oid}},
	{"pg_am", AccessMethodRelationId, "oid amname", .keys = {Anum_pg_am_oid}},
	{"pg_language", LanguageRelationId, "oid lanname", .keys = {Anum_pg_language_oid}},
	{"pg_opclass", OperatorClassRelationId, "oid opcname opcnamespace opcdefault",
	 .keys = {Anum_pg_opclass_oid}},
	{"pg_operator", OperatorRelationId, "oid oprname oprnamespace", .keys = {Anum_pg_operator_oid}},
	{"pg_collation", CollationRelationId, "oid collname collnamespace",
	 .keys = {Anum_pg_collation_oid}},
};

const int dg_section_count = DG_LENGTH(dg_sections);
