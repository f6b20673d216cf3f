/* Who may do what: the one access check. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "server/compat.h"
#include "server/settings.h"
#include "server/strictness.h"
#include "store/access.h"
#include "store/members.h"
#include "store/query.h"
#include "catalog/function.h"

static const char *const level_names[] = {
	[DG_VIEWER] = "viewer", [DG_EDITOR] = "editor", [DG_ADMIN] = "admin"};

DgLevel
dg_level_named(const char *name)
{
	for (DgLevel level = DG_VIEWER; level <= DG_ADMIN; level++)
		if (strcmp(name, level_names[level]) == 0)
			return level;
	dg_fail(DG_INVALID, "level must be viewer, editor or admin, not \"%s\"", name);
}

DgLevel
dg_level_in(Oid role, const char *org)
{
	DgLevel best = DG_NO_LEVEL;
	DgRows members;

	if (superuser_arg(role) ||
		(strcmp(org, DG_DEFAULT_ORG) == 0 && has_privs_of_role(role, ROLE_PG_DATABASE_OWNER)))
		return DG_ADMIN;

	members = dg_query("SELECT role, level FROM driftguard.member WHERE org = $1",
					   DG_VALUES(dg_text(org)));
	for (int i = 0; i < members.count; i++)
	{
		Oid member = get_role_oid(dg_string(dg_cell(members, i, 0)), true);
		DgLevel level = dg_level_named(dg_string(dg_cell(members, i, 1)));

		if (level > best && OidIsValid(member) && has_privs_of_role(role, member))
			best = level;
	}
	return best;
}

const char *
dg_require_in(Oid role, DgLevel level, const char *org)
{
	org = pstrdup(org ? org : dg_org_setting);
	if (dg_level_in(role, org) < level)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied in organisation \"%s\"", org),
				errdetail("This takes the level %s.", level_names[level]),
				errhint("An admin can give it with drift_grant()."));
	if (!dg_org_exists(org))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("organisation \"%s\" does not exist", org));
	return org;
}

const char *
dg_require(DgLevel level)
{
	return dg_require_in(GetUserId(), level, NULL);
}

void
dg_require_service(Oid role)
{
	const char *name = dg_service_role();
	Oid service = name ? get_role_oid(name, true) : InvalidOid;

	if (!superuser_arg(role) && (!OidIsValid(service) || !has_privs_of_role(role, service)))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("role \"%s\" is not the service role", GetUserNameFromId(role, false)),
				errhint("A superuser names it with drift_set_service_role()."));
}

void
dg_require_database_owner(void)
{
	if (!has_privs_of_role(GetUserId(), ROLE_PG_DATABASE_OWNER))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be a superuser or the database's owner to create an organisation"));
}

static bool
owns_schema(const char *schema)
{
	Oid oid = get_namespace_oid(schema, true);

	return superuser() || (OidIsValid(oid) && dg_owns_schema(oid, GetUserId()));
}

void
dg_require_schema_owner(const char *schema)
{
	if (!owns_schema(schema))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_SCHEMA, schema);
}

void
dg_require_binding(DgRelationName name, const DgRelation *relation, bool enforce)
{
	if (relation == NULL)
	{
		if (enforce)
			dg_require_schema_owner(name.schema);
		return;
	}
	if (pg_class_aclcheck(relation->oid, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for relation %s", dg_relation_text(name)),
				errdetail("Binding a contract to a relation takes SELECT on it."));
	if (enforce && !has_privs_of_role(GetUserId(), relation->owner))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be owner of relation %s to enforce a contract on it",
					   dg_relation_text(name)),
				errhint("Use the mode \"warn\" to hear of changes to another role's relation."));
}

static List *
latest_overloads(DgRelationName name)
{
	DgCatalog *catalog = dg_catalog_open();
	List *functions = dg_catalog_overloads(catalog, name);

	dg_catalog_close(catalog);
	return functions;
}

static bool
owns_all(List *functions)
{
	ListCell *cell;

	foreach(cell, functions)
		if (!has_privs_of_role(GetUserId(), ((DgRelation *) lfirst(cell))->owner))
			return false;
	return true;
}

void
dg_require_function_binding(DgRelationName name, bool enforce)
{
	List *functions = latest_overloads(name);
	ListCell *cell;

	if (functions == NIL)
		dg_require_binding(name, NULL, enforce);
	foreach(cell, functions)
		if (!dg_may_execute(((DgRelation *) lfirst(cell))->oid, GetUserId()))
			ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("permission denied for function %s", dg_relation_text(name)),
					errdetail(
						"Binding a contract to a function takes EXECUTE on it and its overloads."));
	if (enforce && !owns_all(functions))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be owner of function %s to enforce a contract on it",
					   dg_relation_text(name)),
				errhint("Use the mode \"warn\" to hear of changes to another role's function."));
}

static bool
may_enforce(DgRelationName name)
{
	DgCatalog *catalog = dg_catalog_open();
	const DgRelation *relation = dg_catalog_find(catalog, name);
	List *functions = name.is_function ? dg_catalog_overloads(catalog, name) : NIL;

	dg_catalog_close(catalog);
	if (functions != NIL)
		return owns_all(functions);
	return relation ? has_privs_of_role(GetUserId(), relation->owner) : owns_schema(name.schema);
}

void
dg_require_tightening(const char *contract, DgRelationName relation, const DgShape *old,
					  const DgShape *new)
{
	const char *part = may_enforce(relation) ? NULL : dg_stricter_part(old, new);

	if (part != NULL)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be owner of %s %s to make contract \"%s\" stricter",
					   dg_kind_word(relation), dg_relation_text(relation), contract),
				errdetail("The contract is enforced, and the change to \"%s\" could refuse more.",
						  part),
				errhint("Ask the relation's owner, or use the mode \"warn\"."));
}
