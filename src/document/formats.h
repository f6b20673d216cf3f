/* The reader of each format. document.c has the table that chooses among them. */
#ifndef DG_DOCUMENT_FORMATS_H
#define DG_DOCUMENT_FORMATS_H

#include "document/reader.h"

/* A reader adds every path of the document to the outline, or fails. */
typedef void DgReader(const DgDocument *document, DgOutline *outline);

extern DgReader dg_read_json;
extern DgReader dg_read_xml;
extern DgReader dg_read_x12;
extern DgReader dg_read_csv;
extern DgReader dg_read_kv;

#endif
