// A process's sockets, on a libuv loop. Nothing here blocks but hmp_node_wait, so a role's loop is:
// receive what has arrived, work, and wait if there is nothing to do.
#pragma once

#include <uv.h>

#include "common/base.h"
#include "proto/wire.pb-c.h"

enum { HMP_WIRE_VERSION = 1, HMP_MESSAGE_LIMIT = 1 << 30 };

typedef struct hmp_node hmp_node;
typedef struct hmp_socket hmp_socket;

// Each channel has one serving end, and any number of clients.
typedef enum {
  HMP_CHANNEL_CONTROL,  // the learner serves Hello and takes Evaluation
  HMP_CHANNEL_WEIGHTS,  // the learner broadcasts; a client keeps only the newest message
  HMP_CHANNEL_REPLAY,   // the replay serves actors and the learner
  HMP_CHANNEL_STATS,    // the learner answers any request with JSON
} hmp_channel;

// Who sent a message to a serving socket.
typedef struct {
  uint8_t size;
  uint8_t id[15];
} hmp_peer;

// Makes a folder for a run's sockets that only this user can enter. It is short and local, which a
// run's own path need not be. Release the name with free().
char *hmp_sockets_make(hmp_error *error);
void hmp_sockets_remove(const char *folder);

hmp_node *hmp_node_new(const char *sockets_folder);
// Closes its sockets, after a moment for unsent messages to leave.
void hmp_node_free(hmp_node *node);

uv_loop_t *hmp_node_loop(hmp_node *node);

// From now on SIGINT, SIGTERM and SIGHUP end a wait and are counted, instead of ending the process.
void hmp_node_catch_signals(hmp_node *node);
int hmp_node_signals(const hmp_node *node);

// Runs the loop until something can be received, something else happens on it, or `seconds` pass.
// INFINITY has no limit, and 0 only polls.
void hmp_node_wait(hmp_node *node, double seconds);

hmp_socket *hmp_node_serve(hmp_node *node, hmp_channel channel, hmp_error *error);
// The server need not exist yet.
hmp_socket *hmp_node_connect(hmp_node *node, hmp_channel channel, hmp_error *error);

// `to` is for the serving end of the control and replay channels, else NULL.
void hmp_send(hmp_socket *socket, const hmp_peer *to, const Hmp__Envelope *message);

// The next message, which lasts until the next call on this socket, or NULL. Messages that cannot
// be decoded, or have another wire version, are logged and skipped.
const Hmp__Envelope *hmp_receive(hmp_socket *socket, hmp_peer *from);

// The same for plain frames, which is what the stats channel carries. The serving end of the
// weights channel receives one whenever a client subscribes.
void hmp_send_text(hmp_socket *socket, const char *text);
const char *hmp_receive_text(hmp_socket *socket, size_t *size);

// An envelope around a message, such as HMP_ENVELOPE(CREDIT, credit, &credit).
#define HMP_ENVELOPE(CASE, field, message)                                                     \
  (&(Hmp__Envelope){PROTOBUF_C_MESSAGE_INIT(&hmp__envelope__descriptor),                       \
                    .wire_version = HMP_WIRE_VERSION, .body_case = HMP__ENVELOPE__BODY_##CASE, \
                    .field = (typeof(((Hmp__Envelope *)0)->field))(message)})

// The message in an envelope if it is of this kind, else NULL.
#define HMP_BODY(CASE, field, envelope) \
  ((envelope)->body_case == HMP__ENVELOPE__BODY_##CASE ? (envelope)->field : NULL)
