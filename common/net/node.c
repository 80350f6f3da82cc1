#include "common/net/node.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zmq.h>

#include "common/net/decoder.h"

enum { MOST_SOCKETS = 4, LINGER_MS = 200, RECONNECT_MS = 2, LONGEST_RECONNECT_MS = 200 };

static const struct {
  const char *name;
  int server_type, client_type;
} CHANNELS[] = {
    [HMP_CHANNEL_CONTROL] = {"control", ZMQ_ROUTER, ZMQ_DEALER},
    [HMP_CHANNEL_WEIGHTS] = {"weights", ZMQ_XPUB, ZMQ_SUB},
    [HMP_CHANNEL_REPLAY] = {"replay", ZMQ_ROUTER, ZMQ_DEALER},
    [HMP_CHANNEL_STATS] = {"stats", ZMQ_REP, ZMQ_REQ},
};

static const int CAUGHT_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};

struct hmp_socket {
  void *handle;
  int type;
  uv_poll_t poll;
  zmq_msg_t frame;  // the last one received
  hmp_decoder decoder;
};

struct hmp_node {
  char *folder;
  void *context;
  uv_loop_t loop;
  uv_timer_t timer;
  uv_signal_t signals[HMP_LENGTH(CAUGHT_SIGNALS)];
  int signal_count;
  hmp_socket sockets[MOST_SOCKETS];
  int socket_count;
};

char *hmp_sockets_make(hmp_error *error) {
  enum { LONGEST_PARENT = 80 };  // a socket's path has at most 107 bytes
  const char *parent = getenv("TMPDIR");
  if (!parent || *parent != '/' || strlen(parent) > LONGEST_PARENT) parent = "/tmp";
  char *folder = hmp_format("%s/hmp-XXXXXX", parent);
  if (mkdtemp(folder)) return folder;
  hmp_error_set(error, "cannot make a folder for sockets in %s: %s", parent, strerror(errno));
  free(folder);
  return NULL;
}

void hmp_sockets_remove(const char *folder) {
  for (int channel = 0; channel < HMP_LENGTH(CHANNELS); channel++) {
    char *path = hmp_format("%s/%s", folder, CHANNELS[channel].name);
    unlink(path);
    free(path);
  }
  rmdir(folder);
}

hmp_node *hmp_node_new(const char *sockets_folder) {
  hmp_node *node = HMP_NEW(hmp_node, 1);
  node->folder = hmp_format("%s", sockets_folder);
  node->context = zmq_ctx_new();
  uv_loop_init(&node->loop);
  uv_timer_init(&node->loop, &node->timer);
  return node;
}

static void close_handle(uv_handle_t *handle, void *) {
  if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

void hmp_node_free(hmp_node *node) {
  uv_walk(&node->loop, close_handle, NULL);
  uv_run(&node->loop, UV_RUN_DEFAULT);
  uv_loop_close(&node->loop);
  for (hmp_socket *s = node->sockets; s < node->sockets + node->socket_count; s++) {
    zmq_msg_close(&s->frame);
    zmq_close(s->handle);
    hmp_decoder_free(&s->decoder);
  }
  zmq_ctx_term(node->context);
  free(node->folder);
  free(node);
}

uv_loop_t *hmp_node_loop(hmp_node *node) {
  return &node->loop;
}

static void count_signal(uv_signal_t *handle, int) {
  ((hmp_node *)handle->data)->signal_count++;
}

void hmp_node_catch_signals(hmp_node *node) {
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

// Waking the loop is all that these two are for.
static void on_readable(uv_poll_t *, int, int) {}
static void on_timeout(uv_timer_t *) {}

// ZeroMQ's descriptor only signals changes, and sending can swallow one. So ask before sleeping.
static bool anything_to_receive(hmp_node *node) {
  for (int i = 0; i < node->socket_count; i++) {
    int events = 0;
    zmq_getsockopt(node->sockets[i].handle, ZMQ_EVENTS, &events, &(size_t){sizeof events});
    if (events & ZMQ_POLLIN) return true;
  }
  return false;
}

void hmp_node_wait(hmp_node *node, double seconds) {
  if (seconds <= 0 || anything_to_receive(node)) {
    uv_run(&node->loop, UV_RUN_NOWAIT);
    return;
  }
  uv_update_time(&node->loop);
  uv_timer_start(&node->timer, on_timeout, (uint64_t)ceil(1000 * fmin(seconds, 3600)), 0);
  uv_run(&node->loop, UV_RUN_ONCE);
}

static void set_option(const hmp_socket *s, int option, int value) {
  zmq_setsockopt(s->handle, option, &value, sizeof value);
}

static void configure(const hmp_socket *s) {
  set_option(s, ZMQ_LINGER, s->type == ZMQ_REQ || s->type == ZMQ_SUB ? 0 : LINGER_MS);
  set_option(s, ZMQ_RECONNECT_IVL, RECONNECT_MS);  // the roles start at the same time
  set_option(s, ZMQ_RECONNECT_IVL_MAX, LONGEST_RECONNECT_MS);
  zmq_setsockopt(s->handle, ZMQ_MAXMSGSIZE, &(int64_t){HMP_MESSAGE_LIMIT}, sizeof(int64_t));
  if (s->type == ZMQ_XPUB) {
    set_option(s, ZMQ_XPUB_VERBOSE, 1);
    set_option(s, ZMQ_SNDHWM, 4);  // bounds what a frozen client costs
  }
  if (s->type == ZMQ_SUB) {
    set_option(s, ZMQ_CONFLATE, 1);
    zmq_setsockopt(s->handle, ZMQ_SUBSCRIBE, "", 0);
  }
}

static hmp_socket *open_socket(hmp_node *node, hmp_channel channel, bool serving,
                               hmp_error *error) {
  assert(node->socket_count < MOST_SOCKETS);
  hmp_socket *s = &node->sockets[node->socket_count];
  s->type = serving ? CHANNELS[channel].server_type : CHANNELS[channel].client_type;
  s->handle = zmq_socket(node->context, s->type);
  char *address = hmp_format("ipc://%s/%s", node->folder, CHANNELS[channel].name);
  if (s->handle) {
    node->socket_count++;
    zmq_msg_init(&s->frame);
    configure(s);
  }
  if (s->handle && (serving ? zmq_bind : zmq_connect)(s->handle, address) == 0) {
    int descriptor = -1;
    zmq_getsockopt(s->handle, ZMQ_FD, &descriptor, &(size_t){sizeof descriptor});
    uv_poll_init(&node->loop, &s->poll, descriptor);
    uv_poll_start(&s->poll, UV_READABLE, on_readable);
  } else {
    hmp_error_set(error, "cannot open %s: %s", address, zmq_strerror(zmq_errno()));
    s = NULL;
  }
  free(address);
  return s;
}

hmp_socket *hmp_node_serve(hmp_node *node, hmp_channel channel, hmp_error *error) {
  return open_socket(node, channel, true, error);
}

hmp_socket *hmp_node_connect(hmp_node *node, hmp_channel channel, hmp_error *error) {
  return open_socket(node, channel, false, error);
}

// Credits keep every queue far below ZeroMQ's limits, so only a peer that is gone loses a message.
// A signal can interrupt even a call that does not wait.
static void send_frame(hmp_socket *socket, zmq_msg_t *frame, int flags) {
  while (zmq_msg_send(frame, socket->handle, ZMQ_DONTWAIT | flags) < 0 && zmq_errno() == EINTR) {
  }
  zmq_msg_close(frame);
}

static void send_bytes(hmp_socket *socket, const void *bytes, size_t size, int flags) {
  zmq_msg_t frame;
  zmq_msg_init_size(&frame, size);
  memcpy(zmq_msg_data(&frame), bytes, size);
  send_frame(socket, &frame, flags);
}

void hmp_send(hmp_socket *socket, const hmp_peer *to, const Hmp__Envelope *message) {
  if (to) send_bytes(socket, to->id, to->size, ZMQ_SNDMORE);
  zmq_msg_t frame;
  zmq_msg_init_size(&frame, hmp__envelope__get_packed_size(message));
  hmp__envelope__pack(message, zmq_msg_data(&frame));
  send_frame(socket, &frame, 0);
}

void hmp_send_text(hmp_socket *socket, const char *text) {
  send_bytes(socket, text, strlen(text), 0);
}

// Leaves a message's last frame in `socket->frame`.
static bool receive_frames(hmp_socket *socket, hmp_peer *from) {
  if (zmq_msg_recv(&socket->frame, socket->handle, ZMQ_DONTWAIT) < 0) return false;
  if (from) {
    from->size = HMP_MIN(zmq_msg_size(&socket->frame), sizeof from->id);
    memcpy(from->id, zmq_msg_data(&socket->frame), from->size);
  }
  for (bool more = zmq_msg_more(&socket->frame); more;)
    more = zmq_msg_recv(&socket->frame, socket->handle, ZMQ_DONTWAIT) < 0
               ? zmq_errno() == EINTR
               : zmq_msg_more(&socket->frame);
  return true;
}

const char *hmp_receive_text(hmp_socket *socket, size_t *size) {
  if (!receive_frames(socket, NULL)) return NULL;
  *size = zmq_msg_size(&socket->frame);
  return zmq_msg_data(&socket->frame);
}

const Hmp__Envelope *hmp_receive(hmp_socket *socket, hmp_peer *from) {
  while (receive_frames(socket, from)) {
    const Hmp__Envelope *message =
        hmp_decode(&socket->decoder, zmq_msg_data(&socket->frame), zmq_msg_size(&socket->frame));
    if (!message)
      hmp_log("skipped a message that cannot be decoded");
    else if (message->wire_version != HMP_WIRE_VERSION)
      hmp_log("skipped a message of wire version %u; this hmp speaks %d", message->wire_version,
              HMP_WIRE_VERSION);
    else
      return message;
  }
  return NULL;
}
