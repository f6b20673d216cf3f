/* Reads the members of jsonb objects. A value of the wrong kind fails with 22023. */
#ifndef DG_JSON_MEMBER_H
#define DG_JSON_MEMBER_H

#include "utils/jsonb.h"

#include "core/shape/rules.h"
#include "core/support/text.h"

/* One key of an object, with what an error needs to place it. */
typedef struct DgMember
{
	const char *owner_kind; /* "the shape", "column", ... */
	const char *owner_name;
	JsonbValue key;
	JsonbValue value;
	JsonbIterator *iterator;
} DgMember;

extern JsonbValue dg_json_root(Jsonb *json);
extern char *dg_json_string(const JsonbValue *value);

/* The start of the value's text, for a message. */
extern const char *dg_json_excerpt(const JsonbValue *value);

/* Moves on to the next token of the wanted kind, without entering containers. */
extern bool dg_json_next(JsonbIterator **iterator, JsonbIteratorToken wanted, JsonbValue *value);

/* A cursor before the object's first member. kind names the object in messages. */
extern DgMember dg_members_of(const JsonbValue *object, const char *kind);
extern bool dg_member_next(DgMember *member);
extern bool dg_member_is(const DgMember *member, const char *key);

/* False for a JSON null, which the functions below read as NULL, empty or unstated. */
extern bool dg_member_is_stated(const DgMember *member);
extern const char *dg_member_string(const DgMember *member);
extern DgTristate dg_member_flag(const DgMember *member);
extern DgStrings dg_member_strings(const DgMember *member);
extern JsonbIterator *dg_member_elements(const DgMember *member, const char *wanted);

/* The index of the value among the names. A null stands for a first name that is never written. */
extern int dg_member_choice(const DgMember *member, const char *const *names, int count);

/* wanted completes "must be ...". */
extern void dg_member_refuse(const DgMember *member, const char *wanted)
	__attribute__((__noreturn__));
extern void dg_member_unknown(const DgMember *member) __attribute__((__noreturn__));

#endif
