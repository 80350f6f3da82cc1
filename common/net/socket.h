// What node.c, which opens sockets, shares with messages.c. Internal to common/net/.
#pragma once

#include <zmq.h>

#include "common/decoder.h"
#include "common/net/gate.h"

enum { HMP_HANDLES = 3 };  // a socket's own, and its gate's two

struct hmp_socket {
  hmp_node *node;
  hmp_socket *next;  // of that node
  void *handle;
  hmp_gate gate;
  uv_poll_t *polls[HMP_HANDLES];
  size_t message_limit;
  hmp_link_counts counts;
  bool answered;    // whether anything has arrived
  zmq_msg_t frame;  // the last one received
  hmp_decoder decoder;
  Hmp__Envelope stand_in;  // for text, or a message of another version
};
