// Requests to a live run, and the last stats of one that has ended. Release each result with
// json_decref().
#pragma once

#include <jansson.h>

#include "common/net/node.h"

typedef struct {
  const char *name;  // as the user gave it
  bool is_folder;
  hmp_address address;
  hmp_key key;
} hmp_target;

// A run's folder, or HOST:PORT with a key file that has these rights.
bool hmp_target_find(hmp_target *target, const char *name, const char *key_path, hmp_rights needed,
                     hmp_error *error);

// Fills in a folder's address: its Unix socket on this machine, and otherwise the address and key
// in a shared folder. Neither is there while the run starts or ends.
bool hmp_target_locate(hmp_target *target);

// The stats that answer a request. Fails if the run refuses it, is not live, or does not answer.
json_t *hmp_ask(const hmp_target *target, const char *request, hmp_error *error);

// The next answer on a client's socket, or NULL.
json_t *hmp_receive_answer(hmp_socket *socket);

json_t *hmp_stats_of_ended_run(const char *folder, hmp_error *error);
