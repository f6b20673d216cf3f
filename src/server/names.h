/* Names of relations: parsed, resolved and spelled. */
#ifndef DG_NAMES_H
#define DG_NAMES_H

/* Unquoted. A relation that is not named has both NULL. */
typedef struct DgRelationName
{
	const char *schema;
	const char *name;
	bool is_function; /* functions have names of their own, which their overloads share */
} DgRelationName;

/* quote_identifier, whatever quote_all_identifiers says. */
extern const char *dg_quote(const char *identifier);

/* "schema.name" as SQL spells it, "schema.name()" for a function, or NULL for no relation. */
extern const char *dg_relation_text(DgRelationName relation);

/* By the present catalogs, with no lock. A relation that is missing has no name, and no OID. */
extern DgRelationName dg_relation_name_of(Oid relation);
extern Oid dg_relation_id_of(DgRelationName relation);

/* "function" or "relation", for a message. */
extern const char *dg_kind_word(DgRelationName name);

/* What a contract on the relation is called by default: its name, qualified outside public. */
extern const char *dg_default_contract_name(DgRelationName relation);

/* Reads "name" or "schema.name" by SQL's rules, with "()" for a function. False if it is neither.
 */
extern bool dg_relation_name_parse(const char *text, DgRelationName *relation);

/*
 * Parses a name and supplies a missing schema: the one where the caller's search_path finds the
 * relation, or else would create it. Fails on bad syntax and on a temporary schema.
 */
extern DgRelationName dg_relation_name_resolve(const char *text);

#endif
