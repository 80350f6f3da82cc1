// A process's sockets, on a libuv loop. Nothing here blocks but hmp_node_wait, so a role's loop is:
// receive what has arrived, work, and wait if there is nothing to do.
//
// Within a connection, messages arrive in order and none is skipped. Over TCP, every connection is
// CURVE with an allow-list.
#pragma once

#include <uv.h>

#include "common/net/address.h"
#include "common/net/keys.h"
#include "common/net/peer.h"
#include "proto/wire.pb-c.h"

enum { HMP_WIRE_VERSION = 1, HMP_MESSAGE_LIMIT = 1 << 30 };

typedef struct hmp_node hmp_node;
typedef struct hmp_socket hmp_socket;

hmp_node *hmp_node_new(void);
// Closes its sockets, after a moment for unsent messages to leave.
void hmp_node_free(hmp_node *node);

uv_loop_t *hmp_node_loop(hmp_node *node);

// From now on SIGINT, SIGTERM and SIGHUP end a wait and are counted, instead of ending the process.
// SIGUSR1, which is how schedulers warn of a time limit, counts as SIGTERM.
void hmp_node_catch_signals(hmp_node *node);
int hmp_node_signals(const hmp_node *node);
int hmp_node_last_signal(const hmp_node *node);

// Runs the loop until something can be received, something else happens on it, or `seconds` pass.
// INFINITY has no limit, and 0 only polls.
void hmp_node_wait(hmp_node *node, double seconds);

typedef struct {
  hmp_address path, listen;  // either may be empty
  const hmp_key *key;        // the owner's, to listen
  hmp_rights least_rights;
  size_t message_limit;  // in bytes
} hmp_service;

// The usual soft limit of 1024 descriptors is too few for a connection from each actor. Serving
// raises it.
void hmp_allow_many_connections(void);

// A node can have one server.
hmp_socket *hmp_node_serve(hmp_node *node, const hmp_service *service, hmp_error *error);
// The server need not exist yet, and may come and go. A Unix socket needs no key.
hmp_socket *hmp_node_connect(hmp_node *node, const hmp_address *address, const hmp_key *key,
                             hmp_error *error);
void hmp_socket_close(hmp_socket *socket);

typedef struct {
  uint64_t refused_messages;
  uint64_t refused_connections;  // TCP only: handshakes that failed
  uint64_t closed_connections;   // TCP only: for any reason, such as a message far over the limit
} hmp_link_counts;

hmp_link_counts hmp_socket_counts(const hmp_socket *socket);

// Whether a server that the key names has turned this client down.
bool hmp_socket_is_denied(const hmp_socket *socket);

// Why a client may be hearing nothing.
const char *hmp_socket_trouble(const hmp_socket *socket);

typedef enum { HMP_SENT, HMP_QUEUE_FULL, HMP_PEER_GONE } hmp_delivery;

// None of these waits. `to` is for a server, else NULL. Text goes the way that a REQ socket sends
// and expects it, and arrives as an Envelope's `text`.
hmp_delivery hmp_send(hmp_socket *socket, const hmp_peer *to, const Hmp__Envelope *message);
hmp_delivery hmp_send_packed(hmp_socket *socket, const hmp_peer *to, const void *bytes,
                             size_t size);
hmp_delivery hmp_send_text(hmp_socket *socket, const hmp_peer *to, const char *text);

typedef struct {
  hmp_peer peer;
  hmp_rights rights;
  const char *ip;  // NULL on a Unix socket; lasts as long as the message
} hmp_sender;

// The next message, which lasts until the next call on this socket, or NULL. `from` is for a
// server, else NULL. Messages that are too large or cannot be decoded are refused. So are those of
// another wire version by a server; a client gets them, with no body.
const Hmp__Envelope *hmp_receive(hmp_socket *socket, hmp_sender *from);

// Counts the last message as refused. The log hears of few, so that no sender can fill it.
void hmp_refuse(hmp_socket *socket, const char *reason);
// The same, and its sender is told why.
void hmp_turn_away(hmp_socket *socket, const hmp_peer *peer, const char *reason);

// An envelope around a message, such as HMP_ENVELOPE(CREDIT, credit, &credit).
#define HMP_ENVELOPE(CASE, field, message)                                                     \
  (&(Hmp__Envelope){PROTOBUF_C_MESSAGE_INIT(&hmp__envelope__descriptor),                       \
                    .wire_version = HMP_WIRE_VERSION, .body_case = HMP__ENVELOPE__BODY_##CASE, \
                    .field = (typeof(((Hmp__Envelope *)0)->field))(message)})

// The message in an envelope if it is of this kind, else NULL.
#define HMP_BODY(CASE, field, envelope) \
  ((envelope)->body_case == HMP__ENVELOPE__BODY_##CASE ? (envelope)->field : NULL)
