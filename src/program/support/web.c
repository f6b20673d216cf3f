/* Finds a file of web/. */
#include "program/support/web.h"

#include <string.h>

const char *
dg_web_text(const char *path)
{
	for (const DgWebFile *file = dg_web_files; file->path != NULL; file++)
		if (strcmp(file->path, path) == 0)
			return file->text;
	return NULL;
}
