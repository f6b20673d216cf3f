/* Reading and writing whole files. The path "-" is standard input or output. */
#ifndef DG_PROGRAM_FILE_H
#define DG_PROGRAM_FILE_H

#include <stdbool.h>

#include "program/support/bytes.h"

/* A value in PostgreSQL, with its header, is smaller than 1 GB. */
#define DG_LARGEST_FILE_MB 1000

/* Appends a file. False, with errno set, if it cannot; EFBIG means more than limit bytes. */
extern bool dg_try_read_file(const char *path, size_t limit, DgBytes *contents);

/* A file's bytes. Failure is fatal. */
extern DgBytes dg_read_file(const char *path);

/* A text file as UTF-8, without its byte-order mark. Failure is fatal. */
extern DgBytes dg_read_text_file(const char *path);

/* The same for bytes that were read already, which it takes over. */
extern DgBytes dg_as_text(const char *path, DgBytes text);

/* Failure is fatal. */
extern void dg_write_file(const char *path, const char *bytes, size_t length);

#endif
