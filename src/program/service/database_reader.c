/*
 * Reads a member's database.
 *
 * No option makes libpq ignore all of its environment, and it holds whatever a server sends. So the
 * program runs itself with an environment of its own and a limit on memory. Credentials go through
 * standard input, which other users cannot read.
 */
#include "program/service/database_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program/service/child.h"
#include "program/service/sealing.h"
#include "program/service/settings.h"
#include "program/support/describe.h"
#include "program/support/file.h"

#define NO_FILE "/dev/null/none"
#define MAX_SETTINGS 20

/* libpq's buffer grows by doubling, and the result and the description are copies of it. */
#define COPIES_IN_MEMORY 5
#define OTHER_MEMORY (64 * DG_MEGABYTE)

/* For starting the process and looking up the host, beyond the two timeouts. */
#define MARGIN_SECONDS 10

/* Left out, each would stand for a file of this user's, or for the user's Kerberos ticket. */
static const char *const fixed_settings[][2] = {
	{"passfile", NO_FILE},		 {"sslcert", NO_FILE},		{"sslkey", NO_FILE},
	{"sslcrl", NO_FILE},		 {"gssencmode", "disable"}, {"application_name", "driftguard"},
	{"client_encoding", "UTF8"},
};

static char *
run_reader(const DgDatabaseReader *reader, const DgRemote *remote, const json_object *sealed,
		   int output)
{
	const char *libraries = getenv("LD_LIBRARY_PATH");
	char *library_path = libraries != NULL ? dg_sprintf("LD_LIBRARY_PATH=%s", libraries) : NULL;
	char *timeout = dg_sprintf("--timeout=%d", dg_settings.timeout);
	char *size = dg_sprintf("--max-file-size=%zu", dg_settings.max_file_size / DG_MEGABYTE);
	char *input =
		dg_sprintf("{\"login\": %s, \"options\": %s}", json_object_to_json_string(remote->config),
				   json_object_to_json_string(json_object_object_get(sealed, "options")));
	DgChild child = {
		.words =
			(const char *[]){"/proc/self/exe", "connection", DG_READER_ACTION, timeout, size, NULL},
		.environment = (char *[]){"HOME=" NO_FILE, "KRB5_CONFIG=/dev/null", "KRB5CCNAME=" NO_FILE,
								  "KRB5_CLIENT_KTNAME=" NO_FILE, library_path, NULL},
		.input = input,
		.output = output,
		.seconds = 2 * dg_settings.timeout + MARGIN_SECONDS,
		.goes_on = reader->goes_on,
		.argument = reader->argument,
	};
	char *error = dg_run_child(&child, "the reader of the database");

	if (error == NULL && child.status != 0 && child.log.length == 0)
		error = dg_sprintf("the reader of the database ended with wait status %d", child.status);
	else if (error == NULL && child.status != 0)
		error = dg_redact(json_object_object_get(sealed, "credentials"), child.log.data);
	dg_bytes_free(&child.log);
	free(input);
	free(size);
	free(timeout);
	free(library_path);
	return error;
}

/* The file is made a byte longer, which ends the text. */
static char *
map_description(DgDatabaseReader *reader, int file)
{
	off_t length = lseek(file, 0, SEEK_END);
	void *text = length >= 0 && ftruncate(file, length + 1) == 0
					 ? mmap(NULL, length + 1, PROT_READ, MAP_PRIVATE, file, 0)
					 : MAP_FAILED;

	if (text == MAP_FAILED)
		return dg_sprintf("cannot keep the database's description: %s", strerror(errno));
	reader->description = (DgParameter){.data = text, .length = length};
	return NULL;
}

char *
dg_read_database(DgDatabaseReader *reader, const PGresult *row)
{
	int file = memfd_create("description", MFD_CLOEXEC);
	json_object *sealed = NULL;
	DgRemote remote = {0};
	char *error;

	if (file < 0)
		return dg_sprintf("cannot keep the database's description: %s", strerror(errno));
	if ((error = dg_unseal_remote(row, &sealed, &remote)) == NULL &&
		(error = run_reader(reader, &remote, sealed, file)) == NULL)
		error = map_description(reader, file);
	dg_free_remote(&remote);
	json_object_put(sealed);
	close(file);
	return error;
}

void
dg_close_database_reader(DgDatabaseReader *reader)
{
	if (reader->description.data != NULL)
		munmap((void *) reader->description.data, reader->description.length + 1);
}

/* The text is all of the poll's error, so it has no prefix. */
static _Noreturn void
give_up(const char *error)
{
	fputs(error, stderr);
	exit(DG_EXIT_ERROR);
}

/* libpq takes certificates only by a file's name. */
static char *
file_of_certificates(const char *certificates)
{
	int file;

	if (certificates == NULL)
		return dg_sprintf(NO_FILE);
	if ((file = memfd_create("certificates", 0)) < 0 || dprintf(file, "%s\n", certificates) < 0)
		give_up(strerror(errno));
	return dg_sprintf("/proc/self/fd/%d", file);
}

static void
ignore_notice(void *unused, const char *notice)
{
}

/* Until it returns, libpq prints the server's notices, which would bury the cause of a failure. */
static PGconn *
connect_quietly(const char **keywords, const char **values)
{
	int log = dup(STDERR_FILENO);
	int nowhere = open("/dev/null", O_WRONLY);
	PGconn *connection;

	if (log < 0 || nowhere < 0)
		give_up(strerror(errno));
	dup2(nowhere, STDERR_FILENO);

	/* With false, dbname is a name even if it looks like a connection string. */
	connection = PQconnectdbParams(keywords, values, false);
	PQsetNoticeProcessor(connection, ignore_notice, NULL);
	dup2(log, STDERR_FILENO);
	close(log);
	close(nowhere);
	return dg_allocated(connection);
}

static PGconn *
log_in(json_object *login, const char *certificates)
{
	char *authorities = file_of_certificates(certificates);
	const char *keywords[MAX_SETTINGS + 1] = {"sslrootcert", "connect_timeout"};
	const char *values[MAX_SETTINGS + 1] = {authorities, dg_settings.timeout_option};
	int count = 2;
	json_object_iter setting;
	PGconn *connection;

	for (int i = 0; i < DG_LENGTH_OF(fixed_settings); i++)
	{
		keywords[count] = fixed_settings[i][0];
		values[count++] = fixed_settings[i][1];
	}
	json_object_object_foreachC(login, setting)
	{
		if (count == MAX_SETTINGS)
			give_up("too many settings");
		keywords[count] = setting.key;
		values[count++] = json_object_get_string(setting.val);
	}
	connection = connect_quietly(keywords, values);
	if (PQstatus(connection) != CONNECTION_OK)
		give_up(PQerrorMessage(connection));
	free(authorities);
	return connection;
}

/* As the extension reads such a list: at commas, and without the spaces around an item. */
static DgArguments
list_option(const json_object *options, const char *name)
{
	const char *text = dg_json_text(options, name);
	DgArguments list = {0};

	while (text != NULL && *(text += strspn(text, ", ")) != '\0')
	{
		int length = (int) strcspn(text, ",");

		while (text[length - 1] == ' ')
			length--;
		list.items = dg_allocated(realloc(list.items, (list.count + 1) * sizeof(char *)));
		list.items[list.count++] = dg_sprintf("%.*s", length, text);
		text += length;
	}
	return list;
}

void
dg_print_description(void)
{
	rlim_t memory = COPIES_IN_MEMORY * dg_settings.max_file_size + OTHER_MEMORY;
	DgBytes input = dg_read_text_file("-");
	json_object *request = input.data != NULL ? json_tokener_parse(input.data) : NULL;
	json_object *login = json_object_object_get(request, "login");
	json_object *options = json_object_object_get(request, "options");
	DgSelection selection = {.schemas = list_option(options, "schema"),
							 .exclude = list_option(options, "exclude"),
							 .include = list_option(options, "include")};
	PGconn *connection;
	char *description;
	char *error;

	if (!json_object_is_type(login, json_type_object))
		give_up("this action is for the program's own use\n");

	/* It fails only if the operator's own limit is lower. */
	(void) setrlimit(RLIMIT_DATA, &(struct rlimit){memory, memory});
	connection = log_in(login, dg_json_text(options, "ca_certificate"));
	description =
		dg_describe(connection, selection, (DgWaitLimit){.seconds = dg_settings.timeout}, &error);
	PQfinish(connection);
	if (description == NULL)
		give_up(error);
	if (strlen(description) > dg_settings.max_file_size)
		give_up(dg_sprintf("the database's catalogs are larger than %zu MB, the program's "
						   "--max-file-size",
						   dg_settings.max_file_size / DG_MEGABYTE));
	fputs(description, stdout);
	free(description);
}
