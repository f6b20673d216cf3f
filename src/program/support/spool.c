/* Bytes in memory or in a temporary file. */
#include "program/support/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_BYTES_IN_MEMORY 65536

const char *
dg_temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder != NULL && folder[0] != '\0' ? folder : "/tmp";
}

static bool
move_to_file(DgSpool *spool)
{
	char *path = dg_sprintf("%s/driftguard-spool.XXXXXX", dg_temporary_folder());
	int descriptor = mkostemp(path, O_CLOEXEC);

	if (descriptor >= 0)
	{
		unlink(path);
		spool->file = dg_allocated(fdopen(descriptor, "w+"));
	}
	free(path);
	return spool->file != NULL &&
		   (spool->length == 0 || fwrite(spool->memory.data, spool->length, 1, spool->file) == 1);
}

bool
dg_spool_append(DgSpool *spool, const char *bytes, size_t length)
{
	if (spool->file == NULL && spool->length + length > MAX_BYTES_IN_MEMORY && !move_to_file(spool))
		return false;
	spool->length += length;
	if (spool->file != NULL)
		return fwrite(bytes, 1, length, spool->file) == length;
	dg_bytes_append(&spool->memory, bytes, length);
	return true;
}

/* The mapping outlives the file's descriptor, of which an archive could otherwise use many. */
const char *
dg_spool_contents(DgSpool *spool)
{
	void *mapping;

	if (spool->file == NULL)
		return spool->length > 0 ? spool->memory.data : "";
	if (fflush(spool->file) != 0)
		return NULL;
	mapping = mmap(NULL, spool->length, PROT_READ, MAP_PRIVATE, fileno(spool->file), 0);
	if (mapping == MAP_FAILED)
		return NULL;
	fclose(spool->file);
	spool->file = NULL;
	return spool->mapping = mapping;
}

void
dg_spool_free(DgSpool *spool)
{
	if (spool->mapping != NULL)
		munmap(spool->mapping, spool->length);
	if (spool->file != NULL)
		fclose(spool->file);
	dg_bytes_free(&spool->memory);
	*spool = (DgSpool){0};
}
