/* A change: one difference between two shapes, with what it costs. */
#ifndef DG_CHANGE_H
#define DG_CHANGE_H

#include "core/shape/shape.h"

typedef enum DgCode
{
	DG_RELATION_MISSING,
	DG_RELATION_ADDED,
	DG_FUNCTION_MISSING,
	DG_SIGNATURE_CHANGED,
	DG_COLUMN_REMOVED,
	DG_TYPE_CHANGED,
	DG_TYPE_WIDENED,
	DG_LABEL_REMOVED,
	DG_NOT_NULL_DROPPED,
	DG_CONSTRAINT_DROPPED,
	DG_CONSTRAINT_CHANGED,
	DG_IDENTITY_DROPPED,
	DG_VALUE_REFUSED,
	DG_GENERATION_CHANGED,
	DG_COLLATION_CHANGED,
	DG_LABELS_REORDERED,
	DG_ROW_SECURITY_DROPPED,
	DG_OBJECT_REMOVED,
	DG_OBJECT_CHANGED,
	DG_TEMPORARY_DEPENDENCY,
	DG_SOMETIMES_MISSING,
	DG_NULL_FOUND,
	DG_VALUE_DOES_NOT_FIT,
	DG_LAYOUT_CHANGED,
	DG_UNREADABLE,
	DG_FILE_OVERDUE,
	DG_VALUE_CHANGED,
	DG_NOT_NULL_ADDED,
	DG_FORMAT_VERSION_CHANGED,
	DG_DEFAULT_CHANGED,
	DG_COLUMN_RENAMED,
	DG_COLUMN_ADDED,
	DG_OBJECT_ADDED,
	DG_LABEL_ADDED,
	DG_CONTRACT_DROPPED,
	DG_CONTRACT_WEAKENED
} DgCode;

typedef enum DgCategory
{
	DG_ADDED,
	DG_REMOVED,
	DG_CHANGED,
	DG_RENAMED
} DgCategory;

#define DG_CATEGORY_COUNT (DG_RENAMED + 1)

typedef enum DgSeverity
{
	DG_NONE,
	DG_TRIVIAL,
	DG_MINOR,
	DG_MAJOR
} DgSeverity;

extern const char *dg_code_name(DgCode code);
extern DgCategory dg_code_category(DgCode code);

/* Is it the loss of the whole relation or function? */
extern bool dg_is_total_loss(DgCode code);
extern const char *const dg_category_names[DG_CATEGORY_COUNT];
extern const char *const dg_severity_names[DG_MAJOR + 1];

typedef struct DgChange
{
	DgCode code;
	const char *path;	  /* never NULL; in the source's names, except for an addition */
	const char *expected; /* may be NULL */
	const char *actual;	  /* may be NULL */
	const char *message;
	const char *used_by; /* who it would hurt, where the guard knows */
	int points;
	DgSeverity severity;
	bool violates;
	bool is_warning;	 /* its column's severity is "warning", which raises a low score */
	bool fails_writers;	 /* it breaks an INSERT, and the source has protect_writers */
	bool newly_violates; /* set by dg_changes_since alone */
	double confidence;	 /* of a rename */
	bool is_doubtful;	 /* the rename may really be a removal and an addition */

	/* What changed, pointing into the compared shapes. NULL or empty where it does not apply. */
	const DgColumn *source_column;
	const DgColumn *target_column;
	const DgConstraint *constraint;
	const DgConstraint *wider_check;	   /* the target's, where a check's list gained labels */
	const DgConstraint *target_constraint; /* the same key, with other options */
	const DgObject *object;
	const DgObject *target_object;
	const char *domain_check;
	const char *wider_domain_check;
	DgStrings aspects; /* which options or properties changed. Each is a clause of its own */
	DgStrings labels;
	const char *target_path;
	const char *parent; /* the path under which an added or renamed column lands */
} DgChange;

typedef struct DgChanges
{
	DgChange *items;
	int count;
} DgChanges;

/* Fills in the points, severity and violation of a change under the source's rules. */
extern void dg_change_score(DgChange *change, const DgShape *source, DgOverride override);

/* Words a label_added or label_removed, whose code and path are set, for these labels. */
extern void dg_change_set_labels(DgChange *change, DgStrings labels);

/* Equal for two changes that report the same difference. */
extern const char *dg_change_key(const DgChange *change);

#endif
