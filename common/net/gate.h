// Who gets through a TCP socket, and what became of its connections. Internal to common/net/.
#pragma once

#include "common/net/node.h"

typedef struct {
  void *verdicts;  // where ZeroMQ asks whether to admit a key; NULL for a client
  void *events;
  hmp_rights least_rights;
  hmp_z85 allowed[HMP_RIGHTS_COUNT];
  bool denied;  // a server has turned this client's key down
} hmp_gate;

// Both come before the socket binds or connects over TCP. A context can have one server.
bool hmp_gate_guard_server(hmp_gate *gate, void *context, void *socket, const hmp_key *key,
                           hmp_rights least_rights);
bool hmp_gate_guard_client(hmp_gate *gate, void *context, void *socket, const hmp_key *key);

// Before the socket is closed.
void hmp_gate_close(hmp_gate *gate, void *socket);

// Answers the handshakes that wait, and counts what has happened.
void hmp_gate_attend(hmp_gate *gate, hmp_link_counts *counts);

// The rights of a client whose messages carry this User-Id. Only a Unix socket's have none.
hmp_rights hmp_gate_rights(const char *user);
