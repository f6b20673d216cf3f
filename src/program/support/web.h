/* The files of web/, which the build puts into the program. */
#ifndef DG_PROGRAM_WEB_H
#define DG_PROGRAM_WEB_H

typedef struct DgWebFile
{
	const char *path; /* within web/ */
	const char *text;
} DgWebFile;

/* Ends with {0}. */
extern const DgWebFile dg_web_files[];

/* NULL if there is no such file. */
extern const char *dg_web_text(const char *path);

#endif
