// Looking up a name that a user typed.
#pragma once

#include "common/base.h"

// Gives the name at `index`, or NULL past the last one.
typedef const char *hmp_name_at(const void *names, int index);

// For a NULL-terminated array of strings.
const char *hmp_name_in_array(const void *names, int index);

// Whether they differ in no more than letter case, and '-' for '_'.
bool hmp_names_are_alike(const char *a, const char *b);

// The index of `typed` among the names, ignoring letter case and the difference between '-' and
// '_'. If it is absent: -1, and an error that calls it a `noun` and offers the nearest name.
int hmp_name_find(const char *typed, const char *noun, hmp_name_at *name_at, const void *names,
                  hmp_error *error);
