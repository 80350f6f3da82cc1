// Sending and receiving on the sockets of node.h.
#include <errno.h>
#include <stdlib.h>

#include "common/net/socket.h"

enum { MOST_REFUSALS_AT_ONCE = 64 };  // so that a flood cannot keep a role from its work

// A signal can interrupt even a call that does not wait.
static hmp_delivery send_frame(hmp_socket *socket, zmq_msg_t *frame, int flags) {
  int cause = EINTR;
  while (cause == EINTR)
    cause = zmq_msg_send(frame, socket->handle, ZMQ_DONTWAIT | flags) < 0 ? zmq_errno() : 0;
  zmq_msg_close(frame);
  return cause == 0 ? HMP_SENT : cause == EAGAIN ? HMP_QUEUE_FULL : HMP_PEER_GONE;
}

static hmp_delivery send_bytes(hmp_socket *socket, const void *bytes, size_t size, int flags) {
  zmq_msg_t frame;
  zmq_msg_init_size(&frame, size);
  memcpy(zmq_msg_data(&frame), bytes, size);
  return send_frame(socket, &frame, flags);
}

// Once a message's first frame is taken, so are the others.
static hmp_delivery address_to(hmp_socket *socket, const hmp_peer *to) {
  const hmp_delivery delivery = to ? send_bytes(socket, to->id, to->size, ZMQ_SNDMORE) : HMP_SENT;
  if (delivery != HMP_QUEUE_FULL) return delivery;
  // Sending looks only now and then at how far the queue has drained. Asking for events does now.
  zmq_getsockopt(socket->handle, ZMQ_EVENTS, &(int){}, &(size_t){sizeof(int)});
  return send_bytes(socket, to->id, to->size, ZMQ_SNDMORE);
}

hmp_delivery hmp_send(hmp_socket *socket, const hmp_peer *to, const Hmp__Envelope *message) {
  const hmp_delivery delivery = address_to(socket, to);
  if (delivery != HMP_SENT) return delivery;
  zmq_msg_t frame;
  zmq_msg_init_size(&frame, hmp__envelope__get_packed_size(message));
  hmp__envelope__pack(message, zmq_msg_data(&frame));
  return send_frame(socket, &frame, 0);
}

hmp_delivery hmp_send_packed(hmp_socket *socket, const hmp_peer *to, const void *bytes,
                             size_t size) {
  const hmp_delivery delivery = address_to(socket, to);
  return delivery == HMP_SENT ? send_bytes(socket, bytes, size, 0) : delivery;
}

hmp_delivery hmp_send_text(hmp_socket *socket, const hmp_peer *to, const char *text) {
  hmp_delivery delivery = address_to(socket, to);
  if (delivery == HMP_SENT) delivery = send_bytes(socket, "", 0, ZMQ_SNDMORE);
  return delivery == HMP_SENT ? send_bytes(socket, text, strlen(text), 0) : delivery;
}

void hmp_refuse(hmp_socket *socket, const char *reason) {
  const uint64_t count = ++socket->counts.refused_messages;
  if (count > 16 && (count & (count - 1)) != 0) return;
  const char *ip = socket->gate.events ? zmq_msg_gets(&socket->frame, "Peer-Address") : NULL;
  hmp_log("refused a message from %s (%lu so far): %s", ip ? ip : "this machine", count, reason);
}

void hmp_turn_away(hmp_socket *socket, const hmp_peer *peer, const char *reason) {
  hmp_refuse(socket, reason);
  Hmp__Refusal refusal = HMP__REFUSAL__INIT;
  refusal.reason = (char *)reason;
  hmp_send(socket, peer, HMP_ENVELOPE(REFUSAL, refusal, &refusal));
}

static bool next_frame(hmp_socket *socket) {
  while (zmq_msg_recv(&socket->frame, socket->handle, ZMQ_DONTWAIT) < 0)
    if (zmq_errno() != EINTR) return false;
  return true;
}

typedef enum { NOTHING, ENVELOPE, TEXT, MISSHAPEN } framing;

// Leaves a message's last frame in `socket->frame`.
static framing receive_frames(hmp_socket *socket, hmp_sender *from) {
  if (!next_frame(socket)) return NOTHING;
  bool addressed = true;
  if (from) {
    *from = (hmp_sender){.peer.size = HMP_MIN(zmq_msg_size(&socket->frame), sizeof from->peer.id)};
    memcpy(from->peer.id, zmq_msg_data(&socket->frame), from->peer.size);
    addressed = from->peer.size == zmq_msg_size(&socket->frame);
    if (!next_frame(socket)) return NOTHING;
    const char *user = zmq_msg_gets(&socket->frame, "User-Id");
    from->rights = hmp_gate_rights(user);
    from->ip = user ? zmq_msg_gets(&socket->frame, "Peer-Address") : NULL;
  }
  const bool delimited = zmq_msg_size(&socket->frame) == 0;
  int frames = 1;
  while (zmq_msg_more(&socket->frame) && next_frame(socket)) frames++;
  if (!addressed) return MISSHAPEN;
  return frames == 1 ? ENVELOPE : frames == 2 && delimited ? TEXT : MISSHAPEN;
}

static const Hmp__Envelope *stand_in(hmp_socket *socket, uint32_t wire_version) {
  hmp__envelope__init(&socket->stand_in);
  socket->stand_in.wire_version = wire_version;
  return &socket->stand_in;
}

static const Hmp__Envelope *open_envelope(hmp_socket *socket, const hmp_sender *from) {
  const void *bytes = zmq_msg_data(&socket->frame);
  const size_t size = zmq_msg_size(&socket->frame);
  const Hmp__Envelope *message =
      hmp_decode(&socket->decoder, &hmp__envelope__descriptor, bytes, size);
  if (message && message->wire_version == HMP_WIRE_VERSION) return message;
  const Hmp__Preamble *preamble =
      hmp_decode(&socket->decoder, &hmp__preamble__descriptor, bytes, size);
  if (!preamble || preamble->wire_version == HMP_WIRE_VERSION) {
    hmp_refuse(socket, "it cannot be decoded");
    return NULL;
  }
  if (!from) return stand_in(socket, preamble->wire_version);
  char *reason = hmp_format("the run speaks wire version %d, and the client version %u",
                            HMP_WIRE_VERSION, preamble->wire_version);
  hmp_turn_away(socket, &from->peer, reason);
  free(reason);
  return NULL;
}

const Hmp__Envelope *hmp_receive(hmp_socket *socket, hmp_sender *from) {
  for (int refused = 0; refused < MOST_REFUSALS_AT_ONCE; refused++) {
    const framing kind = receive_frames(socket, from);
    if (kind == NOTHING) return NULL;
    const size_t size = zmq_msg_size(&socket->frame);
    const Hmp__Envelope *message = NULL;
    if (kind == MISSHAPEN || size > socket->message_limit) {
      hmp_refuse(socket, kind == MISSHAPEN ? "its frames are not hmp's" : "it is too large");
    } else if (kind == TEXT) {
      message = stand_in(socket, HMP_WIRE_VERSION);
      socket->stand_in.body_case = HMP__ENVELOPE__BODY_TEXT;
      socket->stand_in.text = (ProtobufCBinaryData){size, zmq_msg_data(&socket->frame)};
    } else {
      message = open_envelope(socket, from);
    }
    socket->answered |= message != NULL;
    if (message) return message;
  }
  return NULL;
}
