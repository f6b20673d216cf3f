/* Documents and their shapes as one line of text, for tests: "id:integer note?:string". */
#ifndef DG_TEST_DOCUMENTS_H
#define DG_TEST_DOCUMENTS_H

#include "document/reader.h"

/* Reads X12, CSV or a key-value file, from memory that ends where the text does. */
extern DgShape *read_document(DgOrigin format, const char *text, const char *source);

/* The columns whose path starts with prefix. "?" marks an optional one. */
extern const char *paths_under(const DgShape *shape, const char *prefix);

/* The reverse. */
extern DgShape *shape_of_paths(DgOrigin origin, const char *paths);

#endif
