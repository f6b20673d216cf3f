/* Channels. Their messages wait in the outbox. */
#include "postgres.h"

#include "miscadmin.h"

#include "core/compare/change.h"
#include "store/channels.h"
#include "store/monitors.h"
#include "store/outbox.h"
#include "store/service.h"

static void
require_severity(const char *name)
{
	for (DgSeverity severity = DG_TRIVIAL; severity <= DG_MAJOR; severity++)
		if (strcmp(name, dg_severity_names[severity]) == 0)
			return;
	dg_fail(DG_INVALID, "severity must be trivial, minor or major, not \"%s\"", name);
}

/* The contract that the channel is narrowed to, directly or through its monitor, or 0. */
static int64
hold_subject(const DgChannel *channel)
{
	int64 monitored;

	if (channel->contract_id != 0)
		dg_hold_contract(channel->contract_id);
	if (channel->monitor == NULL)
		return channel->contract_id;
	monitored = dg_monitor_hold(channel->org, channel->monitor);
	if (channel->contract_id != 0 && channel->contract_id != monitored)
		dg_fail(DG_INVALID, "monitor \"%s\" belongs to another contract", channel->monitor);
	return monitored;
}

void
dg_channel_create(DgChannel channel, bool replace)
{
	DgRows saved;

	dg_require_sealed(channel.sealed);
	dg_require_usable_name("channel", channel.name);
	if (strcmp(channel.kind, "slack") != 0 && strcmp(channel.kind, "webhook") != 0)
		dg_fail(DG_INVALID, "kind must be slack or webhook, not \"%s\"", channel.kind);
	require_severity(channel.min_severity);

	saved = dg_query(
		"INSERT INTO driftguard.channel"
		" (org, name, kind, sealed, contract_id, monitor, min_severity, created_by)"
		" VALUES ($1, $2, $3, $4, nullif($5, 0), $6, $7, $8) ON CONFLICT (org, name) DO UPDATE"
		" SET kind = $3, sealed = $4, contract_id = nullif($5, 0), monitor = $6, min_severity = $7,"
		" failures = 0, next_send_at = DEFAULT WHERE $9 RETURNING id",
		DG_VALUES(dg_text(channel.org), dg_text(channel.name), dg_text(channel.kind),
				  dg_text(channel.sealed), dg_int8(hold_subject(&channel)),
				  dg_text(channel.monitor), dg_text(channel.min_severity),
				  dg_text(GetUserNameFromId(GetUserId(), false)), dg_bool(replace)));
	dg_require_inserted(saved, "channel", channel.name);
	dg_outbox_retry(dg_cell(saved, 0, 0));
}

void
dg_channel_set_severity(const char *org, const char *name, const char *min_severity)
{
	require_severity(min_severity);
	dg_require_found(
		dg_query("UPDATE driftguard.channel SET min_severity = $3 WHERE org = $1 AND name = $2",
				 DG_VALUES(dg_text(org), dg_text(name), dg_text(min_severity))),
		"channel", name);
}

void
dg_channel_drop(const char *org, const char *name)
{
	DgRows dropped =
		dg_query("DELETE FROM driftguard.channel WHERE org = $1 AND name = $2 RETURNING id",
				 DG_VALUES(dg_text(org), dg_text(name)));

	dg_require_found(dropped, "channel", name);
	dg_outbox_discard(dropped);
}
