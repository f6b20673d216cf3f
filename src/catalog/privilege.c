/* The catalog reader: who may do what, by grants and by row security policies. */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_class.h"
#include "catalog/pg_policy.h"
#include "utils/acl.h"
#include "utils/array.h"

#include "catalog/attribute.h"
#include "catalog/expression.h"
#include "catalog/lookup.h"
#include "catalog/object_names.h"
#include "catalog/privilege.h"
#include "catalog/query.h"
#include "catalog/reading.h"

/* MAINTAIN is left out: an upgrade to PostgreSQL 17 gives it to roles, and that is no drift. */
static const struct
{
	AclMode bit;
	char letter;
	const char *word;
} privileges[] = {
	{ACL_SELECT, ACL_SELECT_CHR, "select"},
	{ACL_INSERT, ACL_INSERT_CHR, "insert"},
	{ACL_UPDATE, ACL_UPDATE_CHR, "update"},
	{ACL_DELETE, ACL_DELETE_CHR, "delete"},
	{ACL_TRUNCATE, ACL_TRUNCATE_CHR, "truncate"},
	{ACL_REFERENCES, ACL_REFERENCES_CHR, "references"},
	{ACL_TRIGGER, ACL_TRIGGER_CHR, "trigger"},
};

static void
add_grant(DgReading *reading, Oid role, const char *privilege, const char *column, bool is_option)
{
	DgObject grant = {.kind = DG_GRANT};

	dg_object_add(&grant, DG_P_ROLE, dg_catalog_name_of(reading->catalog, AuthIdRelationId, role));
	dg_object_add(&grant, DG_P_PRIVILEGE, privilege);
	dg_object_add(&grant, DG_P_COLUMNS, column);
	dg_object_set_flag(&grant, DG_P_GRANT_OPTION, is_option);
	DG_APPEND(reading->objects, grant);
}

/* Returns what the owner holds, which is listed as grants only on a column. */
static AclMode
add_grants(DgReading *reading, Datum stored, const char *column)
{
	const Acl *acl = DatumGetAclP(stored);
	AclMode owners = 0;

	for (int i = 0; i < ACL_NUM(acl); i++)
	{
		AclItem item = ACL_DAT(acl)[i];

		if (item.ai_grantee == reading->relation->owner && column == NULL)
		{
			owners |= ACLITEM_GET_PRIVS(item);
			continue;
		}
		for (int p = 0; p < DG_LENGTH(privileges); p++)
		{
			if (ACLITEM_GET_PRIVS(item) & privileges[p].bit)
				add_grant(reading, item.ai_grantee, privileges[p].word, column, false);
			if (ACLITEM_GET_GOPTIONS(item) & privileges[p].bit)
				add_grant(reading, item.ai_grantee, privileges[p].word, column, true);
		}
	}
	return owners;
}

static void
read_column_grants(DgReading *reading)
{
	DgScan scan = dg_catalog_scan(reading->catalog, AttributeRelationId, AttributeRelidNumIndexId,
								  Anum_pg_attribute_attrelid, reading->relation->oid);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Datum acl = dg_scan_column(&scan, row, Anum_pg_attribute_attacl);
		const DgColumn *column =
			dg_column_numbered(reading->columns, ((Form_pg_attribute) GETSTRUCT(row))->attnum);

		if (acl != 0 && column != NULL)
			(void) add_grants(reading, acl, column->name);
	}
}

void
dg_read_grants(DgReading *reading)
{
	Datum acl = dg_relation_column(reading, Anum_pg_class_relacl);
	AclMode owners = acl ? add_grants(reading, acl, NULL) : ACL_ALL_RIGHTS_RELATION;
	DgObject owner = {.kind = DG_OWNER};

	dg_object_add(&owner, DG_P_ROLE,
				  dg_catalog_name_of(reading->catalog, AuthIdRelationId, reading->relation->owner));
	for (int p = 0; p < DG_LENGTH(privileges); p++)
		if (!(owners & privileges[p].bit))
			dg_object_add(&owner, DG_P_REVOKED, privileges[p].word);
	DG_APPEND(reading->objects, owner);
	read_column_grants(reading);
}

static const char *
policy_expression(DgReading *reading, const DgScan *scan, HeapTuple row, AttrNumber column)
{
	return dg_catalog_print_with_queries(reading, PolicyRelationId,
										 ((Form_pg_policy) GETSTRUCT(row))->oid,
										 dg_tree_of(dg_scan_column(scan, row, column)));
}

static DgObject
policy_object(DgReading *reading, const DgScan *scan, HeapTuple row)
{
	Form_pg_policy policy = (Form_pg_policy) GETSTRUCT(row);
	ArrayType *roles = DatumGetArrayTypeP(dg_scan_column(scan, row, Anum_pg_policy_polroles));
	DgObject object = {.kind = DG_POLICY};

	dg_object_add(&object, DG_P_NAME, pstrdup(NameStr(policy->polname)));
	for (int p = 0; p < DG_LENGTH(privileges); p++)
		if (privileges[p].letter == policy->polcmd)
			dg_object_add(&object, DG_P_COMMAND, privileges[p].word);
	dg_object_set_flag(&object, DG_P_RESTRICTIVE, !policy->polpermissive);
	for (int i = 0; i < ARR_DIMS(roles)[0]; i++)
		dg_object_add(&object, DG_P_ROLES,
					  dg_catalog_name_of(reading->catalog, AuthIdRelationId,
										 ((Oid *) ARR_DATA_PTR(roles))[i]));
	dg_object_add(&object, DG_P_USING,
				  policy_expression(reading, scan, row, Anum_pg_policy_polqual));
	dg_object_add(&object, DG_P_WITH_CHECK,
				  policy_expression(reading, scan, row, Anum_pg_policy_polwithcheck));
	return object;
}

void
dg_read_policies(DgReading *reading)
{
	DgScan scan = dg_catalog_scan(reading->catalog, PolicyRelationId, PolicyPolrelidPolnameIndexId,
								  Anum_pg_policy_polrelid, reading->relation->oid);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		DG_APPEND(reading->objects, policy_object(reading, &scan, row));
}
