/* Setting up the service: its role, monitors, connections and channels. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/guc.h"

#include "api/arguments.h"
#include "store/channels.h"
#include "store/connections.h"
#include "store/monitors.h"
#include "store/service.h"

PG_FUNCTION_INFO_V1(drift_set_service_role);
PG_FUNCTION_INFO_V1(dg_require_service_session);
PG_FUNCTION_INFO_V1(drift_monitor_create);
PG_FUNCTION_INFO_V1(drift_monitor_pause);
PG_FUNCTION_INFO_V1(drift_monitor_resume);
PG_FUNCTION_INFO_V1(drift_monitor_rotate);
PG_FUNCTION_INFO_V1(drift_monitor_drop);
PG_FUNCTION_INFO_V1(drift_connection_create);
PG_FUNCTION_INFO_V1(drift_connection_alter);
PG_FUNCTION_INFO_V1(drift_connection_poll);
PG_FUNCTION_INFO_V1(drift_connection_drop);
PG_FUNCTION_INFO_V1(drift_channel_create);
PG_FUNCTION_INFO_V1(drift_channel_alter);
PG_FUNCTION_INFO_V1(drift_channel_drop);

Datum
drift_set_service_role(PG_FUNCTION_ARGS)
{
	const char *role = NULL;

	if (!superuser())
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be a superuser to name the service role"));
	if (dg_has_argument(fcinfo, 0))
	{
		role = GetUserNameFromId(PG_GETARG_OID(0), false);
		if (superuser_arg(PG_GETARG_OID(0)))
			dg_fail(DG_INVALID, "the service role must not be a superuser, as \"%s\" is", role);
	}
	dg_set_service_role(role);
	PG_RETURN_VOID();
}

/*
 * The service's parameters are partners' files and credentials. Its role could not change most of
 * these settings itself, so they are changed for it, until the transaction ends.
 */
static void
keep_parameters_out_of_log(void)
{
	static const char *const settings[][2] = {
		{"log_parameter_max_length", "0"},
		{"log_parameter_max_length_on_error", "0"},
		{"auto_explain.log_min_duration", "-1"}, /* a plan shows parameters as constants */
	};

	for (size_t i = 0; i < lengthof(settings); i++)
		if (GetConfigOption(settings[i][0], true, false) != NULL)
			set_config_option(settings[i][0], settings[i][1], PGC_SUSET, PGC_S_SESSION,
							  GUC_ACTION_LOCAL, true, WARNING, false);
}

/* Most callers are SECURITY DEFINER, so the current user may be their owner. */
Datum
dg_require_service_session(PG_FUNCTION_ARGS)
{
	dg_require_service(GetOuterUserId());
	keep_parameters_out_of_log();
	PG_RETURN_VOID();
}

static const char *
name_argument(FunctionCallInfo fcinfo)
{
	return dg_required_text(fcinfo, 0, "name");
}

Datum
drift_monitor_create(PG_FUNCTION_ARGS)
{
	const DgContract *contract = dg_contract_argument(fcinfo, DG_EDITOR);

	return dg_text(dg_monitor_create(contract, dg_optional_text(fcinfo, 1))).datum;
}

Datum
drift_monitor_pause(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);

	dg_monitor_set_paused(org, name_argument(fcinfo), true);
	PG_RETURN_VOID();
}

Datum
drift_monitor_resume(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);

	dg_monitor_set_paused(org, name_argument(fcinfo), false);
	PG_RETURN_VOID();
}

Datum
drift_monitor_rotate(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);

	return dg_text(dg_monitor_rotate(org, name_argument(fcinfo))).datum;
}

Datum
drift_monitor_drop(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_ADMIN);

	dg_monitor_drop(org, name_argument(fcinfo));
	PG_RETURN_VOID();
}

static DgPolling
polling_arguments(FunctionCallInfo fcinfo, int first)
{
	return (DgPolling){dg_argument(fcinfo, first, TEXTOID),
					   dg_argument(fcinfo, first + 1, INT4OID)};
}

Datum
drift_connection_create(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);
	DgConnection connection = {
		.org = org,
		.name = name_argument(fcinfo),
		.kind = dg_required_text(fcinfo, 1, "kind"),
		.options = dg_jsonb(DatumGetJsonbP(dg_required(fcinfo, 3, "options"))),
		.sealed = dg_required_text(fcinfo, 4, "sealed"),
		.polling = polling_arguments(fcinfo, 5),
	};

	if (dg_has_argument(fcinfo, 2) || strcmp(connection.kind, DG_DATABASE_KIND) != 0)
		connection.contract = dg_contract_meant(org, dg_required_text(fcinfo, 2, "contract"));
	dg_connection_create(connection, DatumGetBool(dg_required(fcinfo, 7, "replace")));
	PG_RETURN_VOID();
}

Datum
drift_connection_alter(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);

	dg_connection_alter(org, name_argument(fcinfo), polling_arguments(fcinfo, 1),
						dg_argument(fcinfo, 3, BOOLOID));
	PG_RETURN_VOID();
}

Datum
drift_connection_poll(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);

	dg_connection_make_due(org, name_argument(fcinfo));
	PG_RETURN_VOID();
}

Datum
drift_connection_drop(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_ADMIN);

	dg_connection_drop(org, name_argument(fcinfo));
	PG_RETURN_VOID();
}

Datum
drift_channel_create(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);
	const char *contract = dg_optional_text(fcinfo, 3);
	DgChannel channel = {
		.org = org,
		.name = name_argument(fcinfo),
		.kind = dg_required_text(fcinfo, 1, "kind"),
		.sealed = dg_required_text(fcinfo, 2, "sealed"),
		.contract_id = contract ? dg_contract_meant(org, contract)->id : 0,
		.monitor = dg_optional_text(fcinfo, 4),
		.min_severity = dg_required_text(fcinfo, 5, "min_severity"),
	};

	dg_channel_create(channel, DatumGetBool(dg_required(fcinfo, 6, "replace")));
	PG_RETURN_VOID();
}

Datum
drift_channel_alter(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);

	dg_channel_set_severity(org, name_argument(fcinfo),
							dg_required_text(fcinfo, 1, "min_severity"));
	PG_RETURN_VOID();
}

Datum
drift_channel_drop(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_ADMIN);

	dg_channel_drop(org, name_argument(fcinfo));
	PG_RETURN_VOID();
}
