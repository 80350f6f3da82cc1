#include "common/net/node.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common/net/socket.h"

enum { BACKLOG = 1024, TRIM_PERIOD_MS = 5000 };
// A server keeps little for each peer. A client may lose nothing, and dials anew long before its
// queue could fill.
enum { QUEUED_MESSAGES = 32, CLIENT_QUEUED_MESSAGES = 4096 };
enum { LINGER_MS = 200, LOCAL_RETRY_MS = 2, TCP_RETRY_MS = 50, LONGEST_RETRY_MS = 500 };
// TCP's own retries grow to minutes, so a link that makes no progress is dropped and dialled anew.
enum { CONNECT_TIMEOUT_MS = 2000, DEAD_LINK_MS = 8000, KEEPALIVE_SECONDS = 5 };
// A frame this far over a server's limit is not even read: its connection is cut.
enum { UNREAD_EXCESS = 4 << 20 };

static const int CAUGHT_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};

struct hmp_node {
  void *context;
  uv_loop_t loop;
  uv_timer_t timer;
  uv_signal_t signals[HMP_LENGTH(CAUGHT_SIGNALS)];
  int signal_count, last_signal;
  uint64_t next_trim;
  hmp_socket *sockets;
};

hmp_node *hmp_node_new(void) {
  hmp_node *node = HMP_NEW(hmp_node, 1);
  node->context = zmq_ctx_new();
  uv_loop_init(&node->loop);
  uv_timer_init(&node->loop, &node->timer);
  return node;
}

static void close_handle(uv_handle_t *handle, void *) {
  if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

void hmp_node_free(hmp_node *node) {
  for (hmp_socket *s = node->sockets, *next = NULL; s; s = next) {
    next = s->next;
    hmp_socket_close(s);
  }
  zmq_ctx_term(node->context);
  uv_walk(&node->loop, close_handle, NULL);
  uv_run(&node->loop, UV_RUN_DEFAULT);
  uv_loop_close(&node->loop);
  free(node);
}

uv_loop_t *hmp_node_loop(hmp_node *node) {
  return &node->loop;
}

static void count_signal(uv_signal_t *handle, int signal) {
  hmp_node *node = handle->data;
  node->signal_count++;
  node->last_signal = signal == SIGUSR1 ? SIGTERM : signal;
}

void hmp_node_catch_signals(hmp_node *node) {
  signal(SIGXFSZ, SIG_IGN);  // so that the write fails, and is reported
  signal(SIGPIPE, SIG_IGN);  // a reader of the log that has left is no reason to die unsaved
  for (int i = 0; i < HMP_LENGTH(CAUGHT_SIGNALS); i++) {
    struct sigaction current;
    sigaction(CAUGHT_SIGNALS[i], NULL, &current);
    if (CAUGHT_SIGNALS[i] == SIGHUP && current.sa_handler == SIG_IGN) continue;  // under nohup
    uv_signal_init(&node->loop, &node->signals[i]);
    node->signals[i].data = node;
    uv_signal_start(&node->signals[i], count_signal, CAUGHT_SIGNALS[i]);
  }
}

int hmp_node_signals(const hmp_node *node) {
  return node->signal_count;
}

int hmp_node_last_signal(const hmp_node *node) {
  return node->last_signal;
}

// Waking the loop is all that these two are for.
static void on_readable(uv_poll_t *, int, int) {}
static void on_timeout(uv_timer_t *) {}

static void *handle_at(const hmp_socket *s, int index) {
  return (void *[HMP_HANDLES]){s->handle, s->gate.verdicts, s->gate.events}[index];
}

// ZeroMQ's descriptor only signals changes, and sending can swallow one. So ask before sleeping.
static bool anything_to_receive(const hmp_node *node) {
  for (const hmp_socket *s = node->sockets; s; s = s->next) {
    for (int i = 0; i < HMP_HANDLES; i++) {
      void *handle = handle_at(s, i);
      int events = 0;
      if (handle && zmq_getsockopt(handle, ZMQ_EVENTS, &events, &(size_t){sizeof events}) != 0)
        return true;  // a signal came in between
      if (events & ZMQ_POLLIN) return true;
    }
  }
  return false;
}

// Each connection's lasting buffers come to lie among passing messages, so with many connections
// the heap spreads without end. This returns its holes to the kernel.
static void trim_heap(hmp_node *node) {
  if (uv_now(&node->loop) < node->next_trim) return;
  node->next_trim = uv_now(&node->loop) + TRIM_PERIOD_MS;
  malloc_trim(0);
}

void hmp_node_wait(hmp_node *node, double seconds) {
  if (seconds <= 0 || anything_to_receive(node)) {
    uv_run(&node->loop, UV_RUN_NOWAIT);
  } else {
    uv_update_time(&node->loop);
    uv_timer_start(&node->timer, on_timeout, (uint64_t)ceil(1000 * fmin(seconds, 3600)), 0);
    uv_run(&node->loop, UV_RUN_ONCE);
  }
  for (hmp_socket *s = node->sockets; s; s = s->next) {
    hmp_gate_attend(&s->gate, &s->counts);
    if (s->gate.verdicts) trim_heap(node);
  }
}

static void set_option(const hmp_socket *s, int option, int value) {
  zmq_setsockopt(s->handle, option, &value, sizeof value);
}

static hmp_socket *open_socket(hmp_node *node, int type, size_t message_limit, hmp_error *error) {
  void *handle = zmq_socket(node->context, type);
  if (!handle) {
    hmp_error_set(error, "cannot open a socket: %s", zmq_strerror(zmq_errno()));
    return NULL;
  }
  hmp_socket *s = HMP_NEW(hmp_socket, 1);
  *s = (hmp_socket){node, node->sockets, handle, .message_limit = message_limit};
  node->sockets = s;
  zmq_msg_init(&s->frame);
  zmq_setsockopt(s->handle, ZMQ_MAXMSGSIZE, &(int64_t){(int64_t)message_limit + UNREAD_EXCESS},
                 sizeof(int64_t));
  set_option(s, ZMQ_SNDHWM, type == ZMQ_DEALER ? CLIENT_QUEUED_MESSAGES : QUEUED_MESSAGES);
  set_option(s, ZMQ_RCVHWM, QUEUED_MESSAGES);
  set_option(s, ZMQ_BACKLOG, BACKLOG);
  set_option(s, ZMQ_TCP_MAXRT, DEAD_LINK_MS);
  set_option(s, ZMQ_TCP_KEEPALIVE, 1);
  set_option(s, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_SECONDS);
  set_option(s, ZMQ_TCP_KEEPALIVE_INTVL, KEEPALIVE_SECONDS);
  set_option(s, ZMQ_HANDSHAKE_IVL, DEAD_LINK_MS);
  set_option(s, ZMQ_LINGER, LINGER_MS);
  return s;
}

static void free_poll(uv_handle_t *poll) {
  free(poll);
}

void hmp_socket_close(hmp_socket *s) {
  if (!s) return;
  hmp_socket **link = &s->node->sockets;
  while (*link != s) link = &(*link)->next;
  *link = s->next;
  for (int i = 0; i < HMP_HANDLES; i++)
    if (s->polls[i]) uv_close((uv_handle_t *)s->polls[i], free_poll);
  if (!s->answered) set_option(s, ZMQ_LINGER, 0);  // there is nobody to deliver to
  hmp_gate_close(&s->gate, s->handle);
  zmq_msg_close(&s->frame);
  zmq_close(s->handle);
  hmp_decoder_free(&s->decoder);
  free(s);
}

static hmp_socket *finish_opening(hmp_socket *s, bool ok) {
  for (int i = 0; ok && i < HMP_HANDLES; i++) {
    int descriptor = -1;
    if (!handle_at(s, i)) continue;
    zmq_getsockopt(handle_at(s, i), ZMQ_FD, &descriptor, &(size_t){sizeof descriptor});
    s->polls[i] = HMP_NEW(uv_poll_t, 1);
    uv_poll_init(&s->node->loop, s->polls[i], descriptor);
    uv_poll_start(s->polls[i], UV_READABLE, on_readable);
  }
  if (!ok) hmp_socket_close(s);
  return ok ? s : NULL;
}

static bool attach(const hmp_socket *s, typeof(zmq_bind) *bind_or_connect,
                   const hmp_address *address, hmp_error *error) {
  char endpoint[sizeof address->text + 8];
  snprintf(endpoint, sizeof endpoint, "%s://%s", hmp_address_is_local(address) ? "ipc" : "tcp",
           address->text);
  set_option(s, ZMQ_IPV6, address->text[0] == '[');
  return bind_or_connect(s->handle, endpoint) == 0 ||
         HMP_FAIL(error, "cannot open %s: %s", address->text, zmq_strerror(zmq_errno()));
}

static bool guarded(bool ok, hmp_error *error) {
  return ok || HMP_FAIL(error, "cannot secure a socket: %s", zmq_strerror(zmq_errno()));
}

void hmp_allow_many_connections(void) {
  struct rlimit files;
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// A listener keeps the options that the socket had when it was bound, so one socket can be plain on
// its private path and CURVE on the network.
hmp_socket *hmp_node_serve(hmp_node *node, const hmp_service *service, hmp_error *error) {
  hmp_allow_many_connections();
  hmp_socket *s = open_socket(node, ZMQ_ROUTER, service->message_limit, error);
  if (!s) return NULL;
  set_option(s, ZMQ_ROUTER_MANDATORY, 1);
  bool ok = !*service->path.text || attach(s, zmq_bind, &service->path, error);
  if (ok && *service->listen.text) {
    hmp_address numeric;
    ok = hmp_address_resolve(&numeric, &service->listen, error) &&
         guarded(hmp_gate_guard_server(&s->gate, node->context, s->handle, service->key,
                                       service->least_rights),
                 error) &&
         attach(s, zmq_bind, &numeric, error);
  }
  return finish_opening(s, ok);
}

hmp_socket *hmp_node_connect(hmp_node *node, const hmp_address *address, const hmp_key *key,
                             hmp_error *error) {
  hmp_socket *s = open_socket(node, ZMQ_DEALER, HMP_MESSAGE_LIMIT, error);
  if (!s) return NULL;
  const bool local = hmp_address_is_local(address);
  set_option(s, ZMQ_RECONNECT_IVL, local ? LOCAL_RETRY_MS : TCP_RETRY_MS);
  set_option(s, ZMQ_RECONNECT_IVL_MAX, LONGEST_RETRY_MS);
  set_option(s, ZMQ_CONNECT_TIMEOUT, CONNECT_TIMEOUT_MS);
  const bool secure =
      local || (key ? guarded(hmp_gate_guard_client(&s->gate, node->context, s->handle, key), error)
                    : HMP_FAIL(error, "connecting to %s needs a key", address->text));
  return finish_opening(s, secure && attach(s, zmq_connect, address, error));
}

hmp_link_counts hmp_socket_counts(const hmp_socket *socket) {
  return socket->counts;
}

bool hmp_socket_is_denied(const hmp_socket *socket) {
  return socket->gate.denied;
}

const char *hmp_socket_trouble(const hmp_socket *socket) {
  if (socket->gate.denied) return "it refuses this key";
  return socket->counts.refused_connections > 0
             ? "the handshake fails; is the key from another run, or the address not hmp's?"
             : "it is not running, is frozen, or cannot be reached";
}
