// A preallocated ring of records (common/record.h), in which each observation is stored once.
//
// Runs from many environments interleave, so each record links to the one that follows it in its
// episode. Links only point at newer records, and so outlive their source.
#pragma once

#include "common/random.h"
#include "common/record.h"

typedef struct hmp_store hmp_store;

// Identifies a record for as long as it is stored. 0 is no record.
typedef uint64_t hmp_position;

enum { HMP_LONGEST_RUN = 256 };
#define HMP_MAX_STORE_CAPACITY ((int64_t)UINT32_MAX)

// `capacity` counts records: one for each transition, and one more for each episode.
double hmp_store_bytes(hmp_sizes sizes, int64_t capacity);
hmp_store *hmp_store_new(hmp_sizes sizes, int64_t capacity, hmp_error *error);
void hmp_store_free(hmp_store *store);

// Appends a run of `length` transitions, given as length + 1 records, and returns its end. If
// `previous` is the end of a run that is still stored, this one extends it.
hmp_position hmp_store_append(hmp_store *store, hmp_position previous, const float *records,
                              int length);

int64_t hmp_store_transitions(const hmp_store *store);

// Of the newest record.
hmp_position hmp_store_position(const hmp_store *store);

// Makes a new store carry on another that had got this far, without the records so far. Once it has
// wrapped, the two are the same.
void hmp_store_start_at(hmp_store *store, hmp_position position);

// Draws sequences of up to `longest` transitions, `transitions` in all, so that every one
// among the newest `records` is equally likely. `out` needs room for that many lengths and twice as
// many records.
void hmp_store_sample(const hmp_store *store, Hmp__Sequences *out, int transitions, int longest,
                      uint64_t records, hmp_random *random);
