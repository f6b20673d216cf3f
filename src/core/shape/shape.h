/* A shape: the structure of a relation, a document or a contract. Zero means "unstated". */
#ifndef DG_SHAPE_H
#define DG_SHAPE_H

#include "core/shape/facts.h"
#include "core/shape/key_options.h"
#include "core/shape/object.h"
#include "core/shape/reading.h"
#include "core/shape/rules.h"
#include "core/support/text.h"

typedef enum DgOrigin
{
	DG_DECLARED,
	DG_RELATION,
	DG_JSON,
	DG_XML,
	DG_X12,
	DG_CSV,
	DG_KV
} DgOrigin;

/* What a relation can guarantee: a view nothing, a materialized view only unique keys. */
typedef enum DgRelationKind
{
	DG_TABLE,
	DG_FOREIGN_TABLE, /* has no keys */
	DG_VIEW,
	DG_MATERIALIZED_VIEW
} DgRelationKind;

/* A column's "severity" key. */
typedef enum DgOverride
{
	DG_NO_OVERRIDE,
	DG_OVERRIDE_IGNORE,
	DG_OVERRIDE_WARNING,
	DG_OVERRIDE_BREAKING
} DgOverride;

typedef enum DgConstraintKind
{
	DG_PRIMARY_KEY,
	DG_UNIQUE,
	DG_FOREIGN_KEY,
	DG_CHECK
} DgConstraintKind;

typedef enum DgIdentity
{
	DG_IDENTITY_UNSTATED,
	DG_NO_IDENTITY,
	DG_IDENTITY_BY_DEFAULT,
	DG_IDENTITY_ALWAYS
} DgIdentity;

/* From weakest to strongest. */
typedef enum DgRowSecurity
{
	DG_ROW_SECURITY_UNSTATED,
	DG_ROW_SECURITY_DISABLED,
	DG_ROW_SECURITY_ENABLED,
	DG_ROW_SECURITY_FORCED
} DgRowSecurity;

/* Stands for SQL that the catalog reader could not print. It meets whatever is asked of it. */
#define DG_UNREADABLE_SQL "(cannot be read)"

/* JSON values, indexed by the enums above. The entry of a value that is never written is NULL. */
extern const char *const dg_origin_names[DG_KV + 1];
extern const char *const dg_relation_kind_names[DG_MATERIALIZED_VIEW + 1];
extern const char *const dg_records_names[DG_RECORD_ARRAY + 1];
extern const char *const dg_identity_names[DG_IDENTITY_ALWAYS + 1];
extern const char *const dg_row_security_names[DG_ROW_SECURITY_FORCED + 1];
extern const char *const dg_override_names[DG_OVERRIDE_BREAKING + 1];
extern const char *const dg_constraint_kind_names[DG_CHECK + 1];

typedef struct DgColumns
{
	struct DgColumn *items;
	int count;
} DgColumns;

/* A column's "deprecated" key. */
typedef struct DgDeprecation
{
	const char *until;		 /* "2027-01-31" or "2027-01-31T12:00:00Z", in UTC; NULL if it is not */
	const char *replaced_by; /* may be NULL */
} DgDeprecation;

typedef struct DgColumn
{
	const char *name; /* in a document, a path */
	const char *type; /* NULL accepts any */
	bool optional;	  /* "required": false */
	DgTristate not_null;
	DgTristate has_default;
	const char *default_expression; /* set when has_default is DG_YES, unless it was unreadable */
	DgStrings base_types;			/* under a domain, nearest first */
	bool states_labels;
	DgStrings labels;
	bool states_fields;
	DgColumns fields;
	DgOverride override;
	DgStrings tests;
	const char *description;
	DgDeprecation deprecation;
	const char *format_version; /* on an X12 transaction set: its GS08 */
	const DgFacts *facts;		/* from a document, or NULL: use dg_facts */
	int number;					/* attnum, when fresh from the catalog; never stored */
	unsigned fields_id;			/* likewise: the OID of the type that the fields are of */

	/* Details, which a complete shape states even where it leaves them out: see column.h. */
	const char *generated;
	const char *collation; /* as SQL spells it */
	const char *domain_default;
	DgStrings domain_checks;
	DgIdentity identity;
	bool is_not_generated : 1;
	bool is_virtual : 1; /* not compared */
	bool has_default_collation : 1;
	bool orders_labels : 1;
	bool omits_fields : 1; /* a composite type whose fields are past the reader's limit */
} DgColumn;

/*
 * The state before a transaction can hold a default or a check whose expression is no longer
 * readable. It is NULL then, and is taken to meet whatever the contract asks of it.
 */
typedef struct DgConstraint
{
	DgConstraintKind kind;
	DgStrings columns;			  /* empty in a check, unless it is unreadable */
	const char *referenced;		  /* a foreign key's relation, as SQL spells it */
	DgStrings referenced_columns; /* empty accepts any */
	const char *expression;
	bool not_valid; /* "validated": false */
	unsigned char options[DG_KEY_OPTION_COUNT];
	DgStrings on_delete_columns; /* those that SET NULL or SET DEFAULT is limited to */
	unsigned
		id; /* the OID of its index or foreign key, when fresh from the catalog; never stored */
} DgConstraint;

typedef struct DgConstraints
{
	DgConstraint *items;
	int count;
} DgConstraints;

typedef struct DgShape
{
	DgColumns columns;
	bool states_constraints;
	DgConstraints constraints;
	DgObjects objects;
	DgInclude include; /* the groups of which it lists every object */
	DgRowSecurity row_security;

	/*
	 * "shape_version": 2. A column then has no identity, generation expression or collation unless
	 * it says so, its labels are in order, and a key's other options are SQL's defaults.
	 */
	bool is_complete;
	DgRules rules;
	DgOrigin origin;
	DgRelationKind kind; /* meaningful with origin DG_RELATION */
	const char *source;
	struct DgSignature *signature; /* set for a function alone: see signature.h */
	bool has_no_records; /* "empty": the document is an empty list, so it lacks no column */
	const DgFileReading *reading; /* or NULL */
	DgLayout layout;
} DgShape;

extern bool dg_shape_is_document(const DgShape *shape);

/* Never NULL. Copies of a column share their facts, so the second gives this one its own. */
extern const DgFacts *dg_facts(const DgColumn *column);
extern DgFacts *dg_facts_to_change(DgColumn *column);

/* The groups that it includes or has an object of. */
extern DgInclude dg_shape_groups(const DgShape *shape);

extern bool dg_takes_option(const DgConstraint *constraint, DgKeyOption option);
extern bool dg_is_unreadable(const char *sql);

/* The rule's value for this shape: as stated, or else its default. */
extern bool dg_shape_rule(const DgShape *shape, DgRule rule);

/* A copy whose arrays can be changed freely. Strings are shared. */
extern DgShape *dg_shape_copy(const DgShape *shape);

/* The column at a path ("column.attribute" reaches into fields), or NULL. */
extern DgColumn *dg_shape_column(const DgShape *shape, const char *path);

/*
 * Fails, naming the cause, on an empty or duplicate column name, an unknown test, a constraint
 * or object that is incomplete or on an undeclared column, or contradictory rules.
 */
extern void dg_shape_validate(const DgShape *shape);

#endif
