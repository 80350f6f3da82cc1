// A run's three CURVE keys. Each key file also holds the keys below its own.
#pragma once

#include "common/file.h"

// Each may do all that those before it may. A Unix socket's client is the owner.
typedef enum {
  HMP_MONITOR,  // reads the stats
  HMP_ACTOR,    // gets the task and the weights, and sends transitions
  HMP_OWNER,    // serves, runs the replay, and stops or scales the run
  HMP_RIGHTS_COUNT
} hmp_rights;

extern const char *const hmp_rights_names[];

// Keys are 40 characters of Z85.
typedef struct {
  char text[41];
} hmp_z85;

typedef struct {
  hmp_rights rights;
  hmp_z85 server;                     // public; the owner's
  hmp_z85 secrets[HMP_RIGHTS_COUNT];  // up to `rights`
} hmp_key;

hmp_key hmp_key_new(void);
hmp_z85 hmp_key_public(const hmp_key *key, hmp_rights rights);

// Fails if the key has less than these rights.
bool hmp_key_read(hmp_key *key, const char *path, hmp_rights needed, hmp_error *error);

hmp_path hmp_key_path(const char *folder, hmp_rights rights);

// Writes an owner's key as owner.key, actor.key and monitor.key, which only this user can read.
bool hmp_keys_write(const hmp_key *key, const char *folder, hmp_error *error);
