// The replay on disk: every stored message, appended to numbered segments. Segments that the store
// no longer needs are deleted, so the log stays below twice the store's size.
//
// A segment is the 8 bytes "HMPREPLY", the format's version (4 bytes), and entries. An entry is its
// payload's size (4 bytes) and XXH3 checksum (8 bytes), and the payload: a ReplayState in the first
// entry, Transitions in the others. Numbers are little-endian.
#pragma once

#include "replay/replay.h"

typedef struct hmp_replay_log hmp_replay_log;

// Locks the folder, and loads what it holds into a new `replay`, which must outlast the log. Damage
// is reported and skipped. Messages after the first `most_messages` are erased.
hmp_replay_log *hmp_replay_log_open(const char *folder, hmp_replay *replay, uint64_t run,
                                    int64_t capacity, uint64_t most_messages, hmp_error *error);
void hmp_replay_log_close(hmp_replay_log *log);

// hmp_replay_insert. Once it has returned true, a stored message outlasts this process.
bool hmp_replay_log_insert(hmp_replay_log *log, const Hmp__Transitions *message,
                           hmp_receipt *receipt, hmp_error *error);

// Ends the segment, so that the next one records a change of the replay's state.
void hmp_replay_log_cut(hmp_replay_log *log);

// Keeps what it takes to rebuild the store as it was at this volume, and ever since.
void hmp_replay_log_prune(hmp_replay_log *log, uint64_t volume);
