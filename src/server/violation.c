/* How a contract violation is reported to the client. */
#include "postgres.h"

#include "server/violation.h"

const char *
dg_violation_line(const char *contract, const char *message)
{
	return psprintf("[%s] %s", contract, message);
}

void
dg_violation_raise(DgStrings lines, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_CONTRACT_VIOLATION),
			errmsg("Contract violation: %s", lines.items[0]),
			errdetail_internal("%s", dg_strings_join(lines, "\n")), errhint("%s", hint));
}
