/* Runs rclone, and finds the cause of a failure in its log. */
#include "program/service/rclone_run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "program/service/child.h"

#define LONGEST_RUN_SECONDS 3600

/*
 * The first error has the cause, and the rest its consequences. Without one, the cause comes last:
 * as plain text from older versions, and as a notice from newer ones. The result is from malloc.
 */
static char *
find_cause(const char *log)
{
	char *cause = NULL;
	bool is_error = false;
	json_object *entry;
	struct tm stamp;

	while (!is_error && log[0] == '{' && (entry = json_tokener_parse(log)) != NULL)
	{
		const char *level = dg_json_text(entry, "level");
		const char *message = dg_json_text(entry, "msg");

		free(cause);
		cause = dg_sprintf("%s", message != NULL ? message : "");
		is_error = level != NULL && strcmp(level, "error") == 0;
		json_object_put(entry);
		log += strcspn(log, "\n");
		log += strspn(log, "\n");
	}
	if (cause == NULL || (!is_error && log[0] != '\0'))
	{
		const char *past_stamp = strptime(log, "%Y/%m/%d %T ", &stamp);

		free(cause);
		cause = dg_sprintf("%s", past_stamp != NULL ? past_stamp : log);
	}
	return cause;
}

static char *
describe_failure(const DgRclone *rclone, const DgBytes *log, int status)
{
	char *cause;
	const char *azure_error;
	char *error;

	if (WIFEXITED(status) && WEXITSTATUS(status) == DG_EXIT_NOT_RUN)
		return dg_sprintf("cannot run rclone: is it installed, and on the PATH?");
	if (log->length == 0)
		return dg_sprintf("rclone ended with wait status %d", status);
	if (strstr(log->data, "address " DG_NO_SUCH_PORT) != NULL)
		return dg_sprintf("the server redirects to another host, which is not followed");
	if (strstr(log->data, "knownhosts: key mismatch") != NULL)
		return dg_sprintf("key mismatch: the server has changed, or host_key lacks one of the keys "
						  "that ssh-keyscan prints");
	cause = find_cause(log->data);

	/* Azure's library opens with a place in its source. */
	azure_error = strstr(cause, "RESPONSE ERROR");
	error = dg_redact(json_object_object_get(rclone->sealed, "credentials"),
					  azure_error != NULL ? azure_error : cause);
	free(cause);
	if (rclone->remote.advice == NULL)
		return error;
	cause = error;
	error = dg_sprintf("%s: %s", rclone->remote.advice, cause);
	free(cause);
	return error;
}

char *
dg_rclone_run(const DgRclone *rclone, const char **words, const char *input, int output)
{
	DgChild child = {
		.words = words,
		.environment = rclone->environment.items,
		.input = input,
		.output = output,
		.seconds = LONGEST_RUN_SECONDS,
		.goes_on = rclone->goes_on,
		.argument = rclone->argument,
	};
	char *error = dg_run_child(&child, "rclone");

	if (error == NULL && child.status != 0)
		error = describe_failure(rclone, &child.log, child.status);
	dg_bytes_free(&child.log);
	return error;
}

char *
dg_rclone_run_for_line(const DgRclone *rclone, const char **words, const char *input,
					   char line[DG_RCLONE_LINE_BYTES])
{
	int output = memfd_create("output", MFD_CLOEXEC);
	char *error;

	memset(line, 0, DG_RCLONE_LINE_BYTES);
	if (output < 0)
		return dg_sprintf("cannot start rclone: %s", strerror(errno));
	if ((error = dg_rclone_run(rclone, words, input, output)) == NULL &&
		pread(output, line, DG_RCLONE_LINE_BYTES - 1, 0) > 0)
		line[strcspn(line, "\n")] = '\0';
	close(output);
	return error;
}

bool
dg_rclone_says_archived(const char *error)
{
	/* The codes of S3 and of Azure, and rclone's own words for each. */
	static const char *const signs[] = {"InvalidObjectState", "BlobArchived", "restore first",
										"in archive tier"};

	for (int i = 0; error != NULL && i < DG_LENGTH_OF(signs); i++)
		if (strstr(error, signs[i]) != NULL)
			return true;
	return false;
}
