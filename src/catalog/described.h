/*
 * The catalogs of another database, from the description that the program fetched.
 *
 * The reader's scans are answered from the described rows, so the same code interprets both. Only
 * the functions that read shapes may be given such a catalog: its OIDs mean nothing here.
 */
#ifndef DG_CATALOG_DESCRIBED_H
#define DG_CATALOG_DESCRIBED_H

#include "catalog/reader.h"

typedef struct DgDescription
{
	DgCatalog *catalog;
	List *relations; /* a DgRelation for each selected relation and function name, in order */
	DgInclude include;
} DgDescription;

/* Fails, naming the cause, if the text is not a sound description. */
extern DgDescription dg_catalog_open_described(const char *text);

/* The shape of one of its relations or functions. Fails if that is not valid, or is too large. */
extern DgShape *dg_described_shape(const DgDescription *description, const DgRelation *relation);

#endif
