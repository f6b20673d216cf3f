/* The file inside a multipart/form-data body, and the parameters of a header. */
#ifndef DG_PROGRAM_SERVICE_MULTIPART_H
#define DG_PROGRAM_SERVICE_MULTIPART_H

#include <stddef.h>

typedef struct DgField
{
	const char *bytes; /* within the body */
	size_t length;
	char *filename; /* from malloc, or NULL */
	char *charset;	/* likewise */
} DgField;

/* Narrows a whole body to its field "file". Returns why not, or NULL. */
extern const char *dg_find_file_field(const char *content_type, DgField *field);

/* A parameter of the header line that starts here, from malloc, or NULL. */
extern char *dg_header_parameter(const char *at, const char *name);

#endif
