/*
 * The uses of all databases, in shared memory of a fixed size.
 *
 * One lock covers adding and removing rows. A repeated use only moves a row's time forward, and
 * takes no lock. When the table is full, the rows that have been idle longest make room.
 */
#ifndef DG_USE_TABLE_H
#define DG_USE_TABLE_H

#include "nodes/pg_list.h"
#include "port/atomics.h"
#include "storage/lwlock.h"

#include "observe/use.h"

/* A row's time lags by at most this, so that busy backends do not fight over its cache line. */
#define DG_USE_PRECISION_US 1000

typedef struct DgUseClock
{
	pg_atomic_uint64 last_at;
	pg_atomic_uint64 serial; /* tells a row from the next one in the same memory */
} DgUseClock;

typedef struct DgUseHandle
{
	DgUseClock *clock;
	uint64 serial;
} DgUseHandle;

extern int dg_max_uses;

extern Size dg_use_table_size(void);
extern void dg_use_table_attach(LWLock *lock);

/* Adds the use, or widens the times of the row that has it already. */
extern DgUseHandle dg_use_add(const DgUse *use);

/* The same for a row that was saved, which keeps its application's name however full the table. */
extern void dg_use_restore(const DgUse *use);

/* Notes that the use was repeated. False if its row was removed, and must be added again. */
static inline bool
dg_use_repeat(DgUseHandle handle, TimestampTz now)
{
	/* The exchange is a barrier: whoever removes the row sees this time, or we see the removal. */
	if (now - (TimestampTz) pg_atomic_read_u64(&handle.clock->last_at) >= DG_USE_PRECISION_US)
		(void) pg_atomic_exchange_u64(&handle.clock->last_at, (uint64) now);
	return pg_atomic_read_u64(&handle.clock->serial) == handle.serial;
}

/* Calls visit, under the lock, with each use of the database, or of all for InvalidOid. */
extern void dg_uses_visit(Oid database, void (*visit)(const DgUse *use, void *argument),
						  void *argument);

/* A copy that outlasts the visit. */
extern DgUse *dg_use_copy(const DgUse *use);

/* Grows with each new row. */
extern uint64 dg_use_table_serial(void);

/* The latest time of a row that was removed for lack of room, or DT_NOBEGIN. */
extern TimestampTz dg_uses_lost_until(void);
extern void dg_uses_note_loss(TimestampTz until);

#endif
