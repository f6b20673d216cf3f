/* The objects that the current transaction, or a dry run inside it, has altered or dropped. */
#ifndef DG_TOUCH_LOG_H
#define DG_TOUCH_LOG_H

#include "nodes/pg_list.h"

/* In place of a column's number: the type of some column has changed inside. */
#define DG_SOME_COLUMN (-1)

/* In the same place: the function was created or replaced, which leaves its dependants alone. */
#define DG_ONLY_ITSELF (-2)

typedef struct DgTouch
{
	Oid class_id;
	Oid object_id;
	int32 column;
	bool is_followed; /* not part of the key */
} DgTouch;

extern void dg_touch_log_init(void);

/* Between these two, changes are noted apart from the transaction's, in the current context. */
extern struct DgTouchLog *dg_touch_log_begin_dry_run(void);
extern void dg_touch_log_end_dry_run(struct DgTouchLog *outer);
extern bool dg_touch_log_is_dry_run(void);

/* Stops noting invalidations, and lists the DgTouches that a search must follow. */
extern List *dg_touch_log_finish(void);

/* Finds the object's entry, or adds one. The search uses the log as its set of visited objects. */
extern DgTouch *dg_touch_log_entry(Oid class_id, Oid object_id, int32 column);

/* Once the search has ended: did the object, or something that it depends on, change? */
extern bool dg_touch_log_has(Oid class_id, Oid object_id);

extern bool dg_is_about_publication(Oid class_id);

#endif
