/*
 * Polls.
 *
 * A poll that is cut off records nothing of itself. Its lease stays, which makes it due again, and
 * the files that it took are already committed one by one.
 */
#include "program/service/polls.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program/service/pool.h"
#include "program/service/rclone.h"
#include "program/service/settings.h"
#include "program/support/unpack.h"

#define LISTING_PAGE 1000
#define BATCH_BYTES (256 * DG_MEGABYTE)
#define RENEWAL_SECONDS 10

/* After so many, the server is probably gone, and each further try would only wait. */
#define MAX_FAILED_FETCHES 3

/* What rclone lists in place of a byte that is not UTF-8. */
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

typedef struct Poll
{
	const PGresult *row;
	DgRclone rclone;
	DgPollResult result;
	double renewed_at;
	char *batch_error; /* of the latest batch, or NULL */
	int failed_fetches;
	bool is_over_quota;
} Poll;

/* A row of service_new_files(). */
typedef struct File
{
	const char *name;
	const char *path; /* in a batch, or NULL */
	const char *size_text;
	size_t size;
	const char *modified_at;
} File;

/* Keeps the first error, and frees any later one. */
static void
note_error(Poll *poll, char *error)
{
	if (poll->result.error == NULL)
		poll->result.error = error;
	else
		free(error);
}

static DgParameter
claimed(const Poll *poll, const char *column)
{
	return DG_AS_TEXT(dg_field(poll->row, 0, column));
}

static bool
goes_on(void *argument)
{
	Poll *poll = argument;

	poll->result.was_cut_off |= dg_stopping;
	if (!poll->result.was_cut_off && dg_now() > poll->renewed_at + RENEWAL_SECONDS)
	{
		PGresult *lease =
			dg_pool_query("SELECT driftguard.service_renew_poll($1, $2, " DG_POLL_LEASE_SECONDS ")",
						  DG_PARAMETERS(claimed(poll, "id"), claimed(poll, "holder")));

		poll->result.was_cut_off = PQntuples(lease) == 0;
		poll->renewed_at = dg_now();
		PQclear(lease);
	}
	return !poll->result.was_cut_off && !poll->is_over_quota;
}

/* All polls count as one sender, so that they leave room for the files that are posted. */
static DgReceipt
submit(Poll *poll, const File *file, DgParameter document, const char *flaw)
{
	static const DgSender polls = {.is_gone = dg_ends_on_stop};

	for (;;)
	{
		DgReceipt receipt = dg_pool_take(
			&polls, "SELECT driftguard.service_take_file($1, $2, $3, $4, $5, $6)",
			DG_PARAMETERS(claimed(poll, "id"), DG_AS_TEXT(file->name), DG_AS_TEXT(file->size_text),
						  DG_AS_TEXT(file->modified_at), document, DG_AS_TEXT(flaw)));

		if (receipt.outcome != DG_ALL_BUSY || !goes_on(poll))
			return receipt;
		free(receipt.text);
	}
}

/* False if the file was not taken, and is left for the next poll. */
static bool
count_receipt(Poll *poll, const File *file, DgReceipt receipt)
{
	if (receipt.outcome == DG_TAKEN)
	{
		poll->result.taken += strcmp(receipt.text, "skipped") != 0;
		poll->result.drifted += strcmp(receipt.text, "drifted") == 0;
		poll->result.unreadable += strcmp(receipt.text, "unreadable") == 0;
	}
	else
		note_error(poll, dg_sprintf("%s: %s", file->name, receipt.text));
	poll->result.was_cut_off |=
		receipt.outcome == DG_DATABASE_AWAY && !dg_stopping && !dg_pool_is_reachable();
	poll->is_over_quota |= receipt.outcome == DG_OVER_QUOTA;
	free(receipt.text);
	return receipt.outcome == DG_TAKEN;
}

/* Frees the flaw. */
static bool
take_as_unreadable(Poll *poll, const File *file, char *flaw)
{
	bool is_taken = count_receipt(poll, file, submit(poll, file, DG_AS_TEXT(NULL), flaw));

	free(flaw);
	return is_taken;
}

/* A database that has not been updated raises an unreadable file's error, and does not note it. */
static bool
take_document(Poll *poll, const File *file, DgNamedFile document)
{
	DgReceipt receipt = submit(poll, file, DG_AS_BYTEA(document.bytes, document.length), NULL);

	if (receipt.outcome == DG_MALFORMED_FILE || receipt.outcome == DG_UNKNOWN_FORMAT)
		return take_as_unreadable(poll, file, receipt.text);
	return count_receipt(poll, file, receipt);
}

/* The packed file is noted last, so a poll that is cut off comes back for the other members. */
static void
take_members(Poll *poll, const File *file, const DgUnpacked *unpacked)
{
	bool has_all = true;

	for (int i = 0; i < unpacked->count && has_all; i++)
	{
		char *size = dg_sprintf("%zu", unpacked->files[i].length);
		File member = {
			.name = unpacked->files[i].name, .size_text = size, .modified_at = file->modified_at};

		has_all = goes_on(poll) && take_document(poll, &member, unpacked->files[i]);
		free(size);
	}
	if (has_all &&
		!dg_pool_execute("SELECT driftguard.service_note_unpacked($1, $2, $3, $4)",
						 DG_PARAMETERS(claimed(poll, "id"), DG_AS_TEXT(file->name),
									   DG_AS_TEXT(file->size_text), DG_AS_TEXT(file->modified_at))))
		note_error(poll, dg_sprintf("%s: the database did not note it: see the program's log",
									file->name));
}

static void
take_contents(Poll *poll, const File *file, const char *bytes)
{
	DgNamedFile whole = {(char *) file->name, bytes, file->size};
	DgUnpacked unpacked = dg_unpack(whole, dg_settings.max_file_size);

	if (unpacked.failure == DG_NO_ROOM)
		note_error(poll, dg_sprintf("%s: %s", file->name, unpacked.error));
	else if (unpacked.failure != DG_UNPACKED)
		take_as_unreadable(poll, file, dg_sprintf("%s", unpacked.error));
	else if (strcmp(unpacked.files[0].name, file->name) == 0)
		take_document(poll, file, unpacked.files[0]);
	else if (dg_pool_release() == DG_FIRST_RELEASE)
		take_as_unreadable(poll, file,
						   dg_sprintf("packed files need ALTER EXTENSION driftguard UPDATE"));
	else
		take_members(poll, file, &unpacked);
	dg_unpacked_free(&unpacked);
}

static void
take_opened(Poll *poll, const File *file, int descriptor)
{
	void *bytes = mmap(NULL, file->size + 1, PROT_READ, MAP_PRIVATE, descriptor, 0);

	if (bytes == MAP_FAILED)
	{
		note_error(poll, dg_sprintf("%s: cannot read the fetched file", file->name));
		return;
	}
	take_contents(poll, file, bytes);
	munmap(bytes, file->size + 1);
}

/* False unless the copy exists and has the size that was listed. */
static bool
take_copy(Poll *poll, const File *file, const char *copy)
{
	int descriptor = open(copy, O_RDONLY | O_CLOEXEC);
	struct stat status;
	bool is_whole = descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
					(size_t) status.st_size == file->size;

	if (is_whole)
		take_opened(poll, file, descriptor);
	if (descriptor >= 0)
		close(descriptor);
	return is_whole;
}

/* A file that the batch did not bring is asked for alone, as its name may be the trouble. */
static void
take_fetched(Poll *poll, const File *file)
{
	char *copy =
		file->path != NULL ? dg_sprintf("%s/%s", poll->rclone.downloads, file->path) : NULL;
	char *alone = dg_sprintf("%s.single", poll->rclone.downloads);

	if (!(copy != NULL && take_copy(poll, file, copy)) && poll->failed_fetches < MAX_FAILED_FETCHES)
	{
		char *error = dg_rclone_fetch_to(&poll->rclone, file->name, file->size, alone);

		/* rclone takes a key that is missing or refused for an empty folder. */
		if (error == NULL && access(alone, F_OK) != 0)
			error = dg_sprintf("it was listed, but cannot be fetched: %s",
							   poll->batch_error != NULL ? poll->batch_error : "it may be gone");
		if (dg_rclone_says_archived(error))
			take_as_unreadable(poll, file,
							   dg_sprintf("the object is archived, and cannot be fetched"));
		else if (error != NULL)
		{
			note_error(poll, dg_sprintf("%s: %s", file->name, error));
			poll->failed_fetches++;
		}
		else if (!take_copy(poll, file, alone))
			poll->result.changing++;
		free(error);
	}
	free(alone);
	free(copy);
}

static File
file_at(const Poll *poll, const PGresult *files, int row)
{
	const char *name = dg_field(files, row, "name");
	const char *size = dg_field(files, row, "size");

	return (File){name, dg_rclone_batch_path(&poll->rclone, name), size, strtoull(size, NULL, 10),
				  dg_field(files, row, "modified_at")};
}

/* Why a file is not worth fetching, or NULL. */
static char *
flaw_of(const File *file)
{
	if (file->size > dg_settings.max_file_size)
		return dg_sprintf("the file is larger than %zu MB, the program's --max-file-size",
						  dg_settings.max_file_size / DG_MEGABYTE);
	if (strstr(file->name, REPLACEMENT_CHARACTER) != NULL)
		return dg_sprintf("the file's name is not UTF-8");
	return NULL;
}

/* Fetches files from the first on, until a batch is full. Returns the row after the last. */
static int
fetch_batch(Poll *poll, const PGresult *files, int first)
{
	DgBytes paths = {0};
	size_t bytes = 0;
	int row;

	for (row = first; row < PQntuples(files) && bytes < BATCH_BYTES; row++)
	{
		File file = file_at(poll, files, row);
		char *flaw = flaw_of(&file);

		if (flaw == NULL && file.path != NULL)
		{
			dg_bytes_printf(&paths, "%s\n", file.path);
			bytes += file.size;
		}
		free(flaw);
	}
	free(poll->batch_error);
	poll->batch_error = paths.length > 0 ? dg_rclone_fetch(&poll->rclone, paths.data, bytes) : NULL;
	dg_bytes_free(&paths);
	return row;
}

static void
take_new_files(Poll *poll, json_object *page)
{
	PGresult *files = dg_pool_query(
		"SELECT * FROM driftguard.service_new_files($1, $2)",
		DG_PARAMETERS(claimed(poll, "id"), DG_AS_TEXT(json_object_to_json_string(page))));
	int fetched = 0;

	if (files == NULL)
		note_error(poll,
				   dg_sprintf("the database did not take the listing: see the program's log"));
	for (int row = 0; row < PQntuples(files); row++)
	{
		File file = file_at(poll, files, row);
		char *flaw;

		if (row == fetched)
			fetched = fetch_batch(poll, files, row);
		if (!goes_on(poll))
			break;
		if ((flaw = flaw_of(&file)) != NULL)
			take_as_unreadable(poll, &file, flaw);
		else
			take_fetched(poll, &file);
	}
	PQclear(files);
}

/* A pattern without a slash is for the file's own name, in whatever folder. */
static bool
matches_pattern(const char *pattern, const char *path)
{
	const char *slash = strrchr(path, '/');

	if (slash != NULL && strchr(pattern, '/') == NULL)
		path = slash + 1;
	return fnmatch(pattern, path, FNM_PATHNAME) == 0;
}

static void
add_if_matching(Poll *poll, json_object *page, const char *line)
{
	json_object *item = line[0] == '{' ? json_tokener_parse(line) : NULL;
	const char *path = item != NULL ? dg_json_text(item, "Path") : NULL;

	poll->result.listed += path != NULL;
	if (path != NULL && matches_pattern(dg_field(poll->row, 0, "file_pattern"), path))
	{
		char *name = dg_sprintf("%s%s", poll->rclone.remote.folder, path);
		json_object *file = dg_allocated(json_object_new_object());

		json_object_object_add(file, "name", json_object_new_string(name));
		json_object_object_add(file, "size", json_object_get(json_object_object_get(item, "Size")));
		json_object_object_add(file, "modified_at",
							   json_object_get(json_object_object_get(item, "ModTime")));
		json_object_array_add(page, file);
		poll->result.matched++;
		free(name);
	}
	json_object_put(item);
}

/* The next matching files of the listing, or NULL at its end. */
static json_object *
read_page(Poll *poll, FILE *listing)
{
	json_object *page = dg_allocated(json_object_new_array());
	char *line = NULL;
	size_t capacity = 0;

	while (json_object_array_length(page) < LISTING_PAGE && getline(&line, &capacity, listing) > 0)
		add_if_matching(poll, page, line);
	free(line);
	if (json_object_array_length(page) > 0)
		return page;
	json_object_put(page);
	return NULL;
}

static void
visit(Poll *poll, bool takes_files)
{
	FILE *listing = NULL;
	json_object *page;

	note_error(poll, dg_rclone_open(&poll->rclone, poll->row));
	if (poll->result.error == NULL)
		note_error(poll, dg_rclone_list(&poll->rclone, &listing));
	while (listing != NULL && (!takes_files || goes_on(poll)) &&
		   (page = read_page(poll, listing)) != NULL)
	{
		if (takes_files)
			take_new_files(poll, page);
		json_object_put(page);
	}
	if (listing != NULL)
		fclose(listing);
	free(poll->batch_error);
	if (!takes_files && poll->result.error == NULL && poll->rclone.remote.advice != NULL)
		dg_log("%s", poll->rclone.remote.advice);
	dg_rclone_close(&poll->rclone);
}

DgPollResult
dg_try_connection(const PGresult *row)
{
	Poll poll = {.row = row,
				 .result.is_of_database = dg_is_database_kind(dg_field(row, 0, "kind"))};

	if (poll.result.is_of_database)
	{
		poll.result.error = dg_count_relations(row, &poll.result.listed);
		poll.result.matched = poll.result.listed;
	}
	else
		visit(&poll, false);
	return poll.result;
}

static bool
finish(const Poll *poll, const char *error)
{
	return dg_pool_execute(
		"SELECT driftguard.service_finish_poll($1, $2, $3)",
		DG_PARAMETERS(claimed(poll, "id"), claimed(poll, "holder"), DG_AS_TEXT(error)));
}

DgPollResult
dg_poll(const PGresult *claim)
{
	Poll poll = {.row = claim, .renewed_at = dg_now()};

	poll.rclone.goes_on = goes_on;
	poll.rclone.argument = &poll;
	poll.result.is_of_database = dg_is_database_kind(dg_field(claim, 0, "kind"));
	if (poll.result.is_of_database)
		poll.result.error =
			dg_poll_database((DgDatabaseReader){.goes_on = goes_on, .argument = &poll}, claim,
							 &poll.result.relations);
	else
		visit(&poll, true);
	poll.result.was_cut_off |= dg_stopping;

	/* The database's encoding may lack a character of the error. */
	if (!poll.result.was_cut_off && !finish(&poll, poll.result.error))
		poll.result.was_cut_off =
			poll.result.error == NULL || !finish(&poll, "see the program's log");
	return poll.result;
}

bool
dg_poll_has_news(const DgPollResult *result)
{
	DgRelationCounts relations = result->relations;

	return result->taken + result->changing + relations.added + relations.changed +
			   relations.dropped + relations.busy >
		   0;
}

static char *
relations_summary(DgRelationCounts counts)
{
	DgBytes line = {0};

	dg_bytes_printf(&line, "%ld new relation%s, %ld changed, %ld dropped", counts.added,
					counts.added == 1 ? "" : "s", counts.changed, counts.dropped);
	if (counts.busy > 0)
		dg_bytes_printf(&line, "; %ld with a contract in use, left for the next poll", counts.busy);
	return line.data;
}

char *
dg_poll_summary(const DgPollResult *result)
{
	DgBytes line = {0};

	if (result->is_of_database)
		return relations_summary(result->relations);
	dg_bytes_printf(&line, "%ld new file%s, %ld with drift, %ld unreadable", result->taken,
					result->taken == 1 ? "" : "s", result->drifted, result->unreadable);
	if (result->changing > 0)
		dg_bytes_printf(&line, "; %ld changed meanwhile, and will be tried again",
						result->changing);
	return line.data;
}
