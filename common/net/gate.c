#include "common/net/gate.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <zmq.h>

// With it, a server that cannot ask for a verdict admits nobody. The header hides it as a draft.
enum { ZAP_ENFORCE_DOMAIN = 93 };

// The frames of a request for a verdict (ZeroMQ's RFC 27).
enum { ZAP_ID = 1, ZAP_KEY = 6, ZAP_FRAMES };

enum { MOST_AT_ONCE = 256 };  // so that a flood of handshakes cannot keep a role from its work

enum {
  FAILED_HANDSHAKES = ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
                      ZMQ_EVENT_HANDSHAKE_FAILED_AUTH
};

static bool set_number(void *socket, int option, int value) {
  return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

static bool set_key(void *socket, int option, hmp_z85 key) {
  return zmq_setsockopt(socket, option, key.text, sizeof key.text) == 0;
}

static bool watch(hmp_gate *gate, void *context, void *socket) {
  static atomic_uint serial;
  char name[32];
  snprintf(name, sizeof name, "inproc://events-%u", serial++);
  gate->events = zmq_socket(context, ZMQ_PAIR);
  // A full queue of events would block ZeroMQ's own thread.
  return gate->events && set_number(gate->events, ZMQ_RCVHWM, 0) &&
         zmq_socket_monitor(socket, name, FAILED_HANDSHAKES | ZMQ_EVENT_DISCONNECTED) == 0 &&
         zmq_connect(gate->events, name) == 0;
}

bool hmp_gate_guard_server(hmp_gate *gate, void *context, void *socket, const hmp_key *key,
                           hmp_rights least_rights) {
  gate->least_rights = least_rights;
  for (int rights = 0; rights < HMP_RIGHTS_COUNT; rights++)
    gate->allowed[rights] = hmp_key_public(key, rights);
  gate->verdicts = zmq_socket(context, ZMQ_REP);
  return gate->verdicts && set_number(gate->verdicts, ZMQ_LINGER, 0) &&
         zmq_bind(gate->verdicts, "inproc://zeromq.zap.01") == 0 &&
         zmq_setsockopt(socket, ZMQ_ZAP_DOMAIN, "hmp", 3) == 0 &&
         set_number(socket, ZAP_ENFORCE_DOMAIN, 1) && set_number(socket, ZMQ_CURVE_SERVER, 1) &&
         set_key(socket, ZMQ_CURVE_SECRETKEY, key->secrets[HMP_OWNER]) &&
         watch(gate, context, socket);
}

bool hmp_gate_guard_client(hmp_gate *gate, void *context, void *socket, const hmp_key *key) {
  return set_key(socket, ZMQ_CURVE_SERVERKEY, key->server) &&
         set_key(socket, ZMQ_CURVE_PUBLICKEY, hmp_key_public(key, key->rights)) &&
         set_key(socket, ZMQ_CURVE_SECRETKEY, key->secrets[key->rights]) &&
         watch(gate, context, socket);
}

void hmp_gate_close(hmp_gate *gate, void *socket) {
  if (gate->events) {
    zmq_socket_monitor(socket, NULL, 0);
    zmq_close(gate->events);
  }
  if (gate->verdicts) zmq_close(gate->verdicts);
}

typedef struct {
  uint8_t data[32];
  int size;  // may exceed what `data` kept
} frame;

// Returns how many frames the next message has, or 0. Those past `room` are skipped.
static int receive(void *socket, frame *frames, int room) {
  int count = 0;
  for (int more = 1; more;) {
    frame *next = count < room ? &frames[count] : &(frame){};
    next->size = zmq_recv(socket, next->data, sizeof next->data, ZMQ_DONTWAIT);
    if (next->size < 0 && zmq_errno() == EINTR) continue;
    if (next->size < 0) return 0;
    count++;
    zmq_getsockopt(socket, ZMQ_RCVMORE, &more, &(size_t){sizeof more});
  }
  return count;
}

static void send_frame(void *socket, const void *data, size_t size, int flags) {
  while (zmq_send(socket, data, size, flags) < 0 && zmq_errno() == EINTR) {
  }
}

static const char *user_of(const hmp_gate *gate, const frame *key) {
  hmp_z85 shown = {};
  if (key->size != sizeof key->data) return NULL;
  zmq_z85_encode(shown.text, key->data, sizeof key->data);
  for (int rights = gate->least_rights; rights < HMP_RIGHTS_COUNT; rights++)
    if (!strcmp(shown.text, gate->allowed[rights].text)) return hmp_rights_names[rights];
  return NULL;
}

static bool give_verdict(const hmp_gate *gate) {
  frame request[ZAP_FRAMES] = {};
  if (!receive(gate->verdicts, request, ZAP_FRAMES)) return false;
  const char *user = user_of(gate, &request[ZAP_KEY]);
  send_frame(gate->verdicts, "1.0", 3, ZMQ_SNDMORE);
  send_frame(gate->verdicts, request[ZAP_ID].data,
             HMP_MIN((size_t)request[ZAP_ID].size, sizeof request->data), ZMQ_SNDMORE);
  send_frame(gate->verdicts, user ? "200" : "400", 3, ZMQ_SNDMORE);
  send_frame(gate->verdicts, "", 0, ZMQ_SNDMORE);
  send_frame(gate->verdicts, user ? user : "", user ? strlen(user) : 0, ZMQ_SNDMORE);
  send_frame(gate->verdicts, "", 0, 0);
  return true;
}

void hmp_gate_attend(hmp_gate *gate, hmp_link_counts *counts) {
  for (int i = 0; gate->verdicts && i < MOST_AT_ONCE && give_verdict(gate); i++) {
  }
  for (frame event; gate->events && receive(gate->events, &event, 1);) {
    uint16_t kind = 0;
    memcpy(&kind, event.data, sizeof kind);
    counts->closed_connections += kind == ZMQ_EVENT_DISCONNECTED;
    counts->refused_connections += (kind & FAILED_HANDSHAKES) != 0;
    gate->denied |= kind == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
  }
}

hmp_rights hmp_gate_rights(const char *user) {
  if (!user || !strcmp(user, hmp_rights_names[HMP_OWNER])) return HMP_OWNER;
  return strcmp(user, hmp_rights_names[HMP_ACTOR]) == 0 ? HMP_ACTOR : HMP_MONITOR;
}
