/* YAML or JSON as a tree in the current memory context. Text is in the database's encoding. */
#ifndef DG_YAML_TREE_H
#define DG_YAML_TREE_H

#include "nodes/pg_list.h"

#include "core/shape/rules.h"
#include "core/support/text.h"

#define DG_YAML_MAX_LEVELS 128
#define DG_YAML_MAX_NODES 1000000

typedef enum DgYamlKind
{
	DG_YAML_NULL,
	DG_YAML_SCALAR,
	DG_YAML_SEQUENCE,
	DG_YAML_MAPPING
} DgYamlKind;

/* An alias shares its anchor's node. */
typedef struct DgYaml
{
	DgYamlKind kind;
	int line;
	int nodes; /* of a parsed tree, with its aliases expanded */
	const char *text;
	bool is_plain; /* a scalar without quotes, which may be a number or a boolean */
	List *keys;	   /* of a mapping, as nodes */
	List *values;  /* of a mapping or a sequence */
} DgYaml;

/* Gives a NOTICE for each key that the mapping has more than once. */
extern void dg_yaml_report_repeated_keys(const DgYaml *mapping);

/* Raises 22P02 at the node's line. */
extern void dg_yaml_fail(const DgYaml *node, const char *message) __attribute__((__noreturn__));

/*
 * Reading a mapping's key, through merge keys. A NULL mapping, an absent key and a null all give
 * nothing. A value of the wrong kind raises 22P02.
 */
extern const DgYaml *dg_yaml_get(const DgYaml *mapping, const char *key);
extern const DgYaml *dg_yaml_mapping(const DgYaml *mapping, const char *key);
extern const char *dg_yaml_text(const DgYaml *mapping, const char *key);
extern DgTristate dg_yaml_flag(const DgYaml *mapping, const char *key);
extern List *dg_yaml_sequence(const DgYaml *mapping, const char *key);
extern List *dg_yaml_mappings(const DgYaml *mapping, const char *key);

typedef struct DgYamlMembers
{
	struct DgYamlMember
	{
		const char *key;
		const DgYaml *value;
	} * items;
	int count;
} DgYamlMembers;

/* Each key of a mapping once, with the value that counts: its own in order, then merged ones. */
extern DgYamlMembers dg_yaml_members(const DgYaml *mapping);

/* A sequence of scalars. A lone scalar stands for a sequence of one. */
extern DgStrings dg_yaml_texts(const DgYaml *mapping, const char *key);

/* As dg_yaml_text, but raises if there is none. owner is a phrase such as "a column". */
extern const char *dg_yaml_required_text(const DgYaml *mapping, const char *key, const char *owner);

/* Building. A NULL key appends to a sequence. A NULL text and an empty list add nothing. */
extern DgYaml *dg_yaml_new(DgYamlKind kind);
extern DgYaml *dg_yaml_put(DgYaml *parent, const char *key, DgYaml *value);
extern void dg_yaml_put_text(DgYaml *parent, const char *key, const char *text);
extern void dg_yaml_put_plain(DgYaml *parent, const char *key, const char *text);
extern void dg_yaml_put_texts(DgYaml *parent, const char *key, DgStrings texts);

/* Appends a new mapping to the sequence under the key, which is made if need be. */
extern DgYaml *dg_yaml_append_mapping(DgYaml *mapping, const char *key);

#endif
