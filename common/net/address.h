// Where a socket is: HOST:PORT, [IPV6]:PORT, or the absolute path of a Unix socket.
#pragma once

#include "common/base.h"

typedef struct {
  char text[272];
} hmp_address;

// Takes only HOST:PORT. To listen, HOST may be 0.0.0.0 or * for every interface.
bool hmp_address_parse(hmp_address *address, const char *text, hmp_error *error);

static inline bool hmp_address_is_local(const hmp_address *address) {
  return address->text[0] == '/';
}

hmp_address hmp_address_host(const hmp_address *address);  // without brackets
int hmp_address_port(const hmp_address *address);
hmp_address hmp_address_with_port(const hmp_address *address, int port);
hmp_address hmp_address_of(const char *host, int port);
bool hmp_address_is_wildcard(const hmp_address *address);

bool hmp_address_is_loopback(const hmp_address *address);
// Where others reach a server that listens there.
hmp_address hmp_address_to_dial(const hmp_address *listen);

// With the host as a number, which listening needs.
bool hmp_address_resolve(hmp_address *numeric, const hmp_address *address, hmp_error *error);

// Returns a socket that is bound there, or -1, and replaces port 0 by a free one.
int hmp_address_bind(hmp_address *address, hmp_error *error);
// The same, only to check that this machine can listen there.
bool hmp_address_probe(hmp_address *address, hmp_error *error);

// Makes a folder for a run's sockets that only this user can enter. It is short and local, which a
// run's own path need not be. Release the name with free().
char *hmp_sockets_make(hmp_error *error);
void hmp_sockets_remove(const char *folder);

// The socket of "learner" or "replay" in that folder.
hmp_address hmp_socket_in(const char *folder, const char *role);

// This machine's name.
const char *hmp_host_name(void);
