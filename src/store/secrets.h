/* Random secrets, of which only a hash is stored. */
#ifndef DG_SECRETS_H
#define DG_SECRETS_H

#include "server/value.h"

/* 256 bits, in hexadecimal. */
extern char *dg_new_secret(void);

extern DgValue dg_secret_hash(const char *secret);

#endif
