/* Reads a file as its contract says, compares the two, and records what came of it. */
#include "postgres.h"

#include "access/detoast.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "core/compare/diff.h"
#include "core/compare/document_diff.h"
#include "document/document.h"
#include "judge/deprecation.h"
#include "judge/file.h"
#include "server/attempt.h"
#include "server/compat.h"
#include "server/reading_json.h"
#include "store/arrivals.h"

#define MAX_TEXT_BYTES 4096

typedef struct Examination
{
	DgIncomingFile file;
	const DgFileReading *reading;
	const DgShape *contract;
	DgDrift *drift;
} Examination;

static const char *
clipped(const char *text)
{
	return text ? pnstrdup(text, pg_mbcliplen(text, (int) strlen(text), MAX_TEXT_BYTES)) : NULL;
}

/* An event with no shape at all is about a missing relation, so these get one with no records. */
static const DgShape *
no_shape(const char *source)
{
	DgShape *shape = palloc0(sizeof(DgShape));

	shape->source = clipped(source);
	shape->has_no_records = true;
	return shape;
}

static void
read_and_compare(void *state)
{
	Examination *examination = state;
	DgFile file = {.source = examination->file.source, .charset = examination->file.charset};
	const bytea *document;

	if (examination->file.error != NULL)
		dg_fail(DG_MALFORMED, "%s", clipped(examination->file.error));
	if (file.source != NULL && strlen(file.source) > MAX_TEXT_BYTES)
		dg_fail(DG_PAST_LIMIT, "a file's name must not be longer than %d bytes", MAX_TEXT_BYTES);
	dg_document_check_size(toast_raw_datum_size(examination->file.document) - VARHDRSZ);
	document = DatumGetByteaPP(examination->file.document);
	file.bytes = VARDATA_ANY(document);
	file.length = VARSIZE_ANY_EXHDR(document);
	examination->drift->observed =
		dg_document_shape(file, examination->reading, examination->contract);
	examination->drift->changes =
		dg_allow_lapsed(dg_diff(examination->contract, examination->drift->observed, NULL));
}

/* Any other error, such as a cancel or a full disk, says nothing about the file. */
static bool
is_about_the_file(int sqlstate)
{
	return ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_DATA_EXCEPTION ||
		   ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_PROGRAM_LIMIT_EXCEEDED;
}

DgFileFinding
dg_examine_file(DgContract *contract, DgIncomingFile file)
{
	DgFileFinding finding = {.drift = {.contract = contract, .is_incoming = true}};
	const DgShape *shape = dg_contract_shape(contract);
	Examination examination = {file, shape->reading, shape, &finding.drift};

	if (file.reading != NULL)
	{
		examination.reading = dg_reading_merge(shape->reading, file.reading);
		dg_check_reading(examination.reading);
	}
	finding.error = dg_attempt_catching(read_and_compare, &examination, is_about_the_file);
	if (finding.error != NULL)
	{
		finding.drift.observed = no_shape(file.source);
		finding.drift.changes = dg_unreadable_file(finding.error->message);
	}
	return finding;
}

DgRecorded
dg_record_file(const DgDrift *drift)
{
	dg_note_arrival(drift->contract->id, drift->origin,
					strcmp(drift->origin, "check") == 0 ? NULL : drift->actor);
	return drift->changes.count > 0 ? dg_event_record(drift) : (DgRecorded){0};
}

int64
dg_record_delay(DgContract *contract, const char *every, const char *due)
{
	DgDrift drift = {
		.contract = contract,
		.changes = dg_overdue_file(every, due),
		.observed = no_shape(NULL),
		.origin = "check",
		.is_incoming = true,
		.actor = GetUserNameFromId(GetUserId(), false),
	};

	return dg_event_record(&drift).id;
}
