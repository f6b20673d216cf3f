/* Lists and fetches a connection's files by running rclone. */
#ifndef DG_PROGRAM_SERVICE_RCLONE_H
#define DG_PROGRAM_SERVICE_RCLONE_H

#include <stdio.h>

#include "program/service/rclone_run.h"

/* Prepares for the connection in a result's only row. Close it even after an error. */
extern char *dg_rclone_open(DgRclone *rclone, const PGresult *row);
extern void dg_rclone_close(DgRclone *rclone);

/*
 * Opens a listing that has a JSON object on each line, with Path, Size and ModTime. After an error
 * it holds what could be listed, or is still NULL.
 */
extern char *dg_rclone_list(DgRclone *rclone, FILE **listing);

/* The end of a file's name by which a batch knows it, or NULL if it must be fetched alone. */
extern const char *dg_rclone_batch_path(const DgRclone *rclone, const char *name);

/* Empties the downloads, and fetches such paths, one a line, that were listed with these bytes. */
extern char *dg_rclone_fetch(DgRclone *rclone, const char *paths, size_t bytes);

/* Fetches one file, whose own name may not suit this machine, to another. */
extern char *dg_rclone_fetch_to(DgRclone *rclone, const char *name, size_t bytes,
								const char *target);

#endif
