/*
 * Lets a command name one of our functions by the signature that it had in an older release.
 *
 * A dump spells out every argument in GRANT and REVOKE, and a function gains arguments at its end.
 * So the missing ones are added to the command, before the server looks the function up. The
 * server has made its own copy of any parse tree that is cached.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "commands/extension.h"
#include "nodes/makefuncs.h"
#include "parser/parse_func.h"
#include "parser/parse_type.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "guard/signatures.h"

static bool
is_ours(Oid function)
{
	Oid extension = getExtensionOfObject(ProcedureRelationId, function);

	return OidIsValid(extension) && extension == get_extension_oid("driftguard", true);
}

static int
required_argument_count(Oid function)
{
	HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	int count;

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for function %u", function);
	count = ((Form_pg_proc) GETSTRUCT(row))->pronargs -
			((Form_pg_proc) GETSTRUCT(row))->pronargdefaults;
	ReleaseSysCache(row);
	return count;
}

/* Does the function take these types first, and then only arguments that have defaults? */
static bool
extends(FuncCandidateList function, List *types)
{
	ListCell *cell;

	if (list_length(types) >= function->nargs ||
		list_length(types) < required_argument_count(function->oid))
		return false;
	foreach(cell, types)
		if (LookupTypeNameOid(NULL, lfirst(cell), true) !=
			function->args[foreach_current_index(cell)])
			return false;
	return true;
}

/* A signature that names a function as it stands, or that could mean several, is left alone. */
static void
complete_signature(Node *object)
{
	ObjectWithArgs *signature = (ObjectWithArgs *) object;
	FuncCandidateList meant = NULL;
	MemoryContext caller;

	if (!IsA(object, ObjectWithArgs) || signature->args_unspecified)
		return;
	for (FuncCandidateList function =
			 FuncnameGetCandidates(signature->objname, -1, NIL, false, false, false, true);
		 function != NULL; function = function->next)
	{
		if (!is_ours(function->oid) || !extends(function, signature->objargs))
			continue;
		if (meant != NULL)
			return;
		meant = function;
	}
	if (meant == NULL || OidIsValid(LookupFuncWithArgs(OBJECT_ROUTINE, signature, true)))
		return;

	/* An event trigger's own memory is freed before the command runs. */
	caller = MemoryContextSwitchTo(GetMemoryChunkContext(signature));
	for (int i = list_length(signature->objargs); i < meant->nargs; i++)
		signature->objargs = lappend(signature->objargs, makeTypeNameFromOid(meant->args[i], -1));
	signature->objfuncargs = NIL;
	MemoryContextSwitchTo(caller);
}

static List *
if_functions(ObjectType type, List *objects)
{
	return type == OBJECT_FUNCTION || type == OBJECT_ROUTINE ? objects : NIL;
}

static List *
functions_named_by(Node *command)
{
	switch (nodeTag(command))
	{
		case T_GrantStmt:
			return if_functions(((GrantStmt *) command)->objtype, ((GrantStmt *) command)->objects);
		case T_AlterFunctionStmt:
			return list_make1(((AlterFunctionStmt *) command)->func);
		case T_AlterOwnerStmt:
			return if_functions(((AlterOwnerStmt *) command)->objectType,
								list_make1(((AlterOwnerStmt *) command)->object));
		case T_CommentStmt:
			return if_functions(((CommentStmt *) command)->objtype,
								list_make1(((CommentStmt *) command)->object));
		default:
			return NIL;
	}
}

void
dg_complete_signatures(Node *command)
{
	List *functions = functions_named_by(command);
	ListCell *cell;

	foreach(cell, functions)
		complete_signature(lfirst(cell));
}
