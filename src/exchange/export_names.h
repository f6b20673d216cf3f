/* Names for contracts in formats that have one flat list of tables. */
#ifndef DG_EXPORT_NAMES_H
#define DG_EXPORT_NAMES_H

#include "core/support/map.h"
#include "exchange/draft.h"

/* The draft's relation or, if it has none, the one that its name suggests. */
extern DgRelationName dg_export_relation(const DgDraft *draft);

/* The name with every character that an ASCII identifier cannot have turned into "_". */
extern char *dg_export_identifier(const char *name);

/* A distinct identifier for each draft. by_relation gets them under dg_relation_text. */
extern List *dg_export_identifiers(List *drafts, DgMap *by_relation);

#endif
