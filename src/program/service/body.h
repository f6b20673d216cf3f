/* A request's body, in memory while it is small and else in a file, and the document inside it. */
#ifndef DG_PROGRAM_SERVICE_BODY_H
#define DG_PROGRAM_SERVICE_BODY_H

#include <stdbool.h>
#include <stdio.h>

#include "program/support/bytes.h"

/* Starts as {0}. */
typedef struct DgBody
{
	size_t length;

	/* Private. */
	DgBytes memory;
	FILE *file;
	void *mapping;
} DgBody;

typedef struct DgUpload
{
	const char *bytes; /* within the body */
	size_t length;
	char *name; /* from malloc, or NULL */
} DgUpload;

/* False, with errno set, if there is no room for it. */
extern bool dg_body_append(DgBody *body, const char *bytes, size_t length);

/* The whole body, once it is complete. False likewise. */
extern bool dg_body_contents(DgBody *body, DgUpload *upload);

extern void dg_body_free(DgBody *body);

/* Narrows a multipart/form-data body to its field "file". Returns why not, or NULL. */
extern const char *dg_find_file_field(const char *content_type, DgUpload *upload);

#endif
