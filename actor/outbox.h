// An actor's link to the replay. It keeps each message until the replay has stored it, and sends it
// again if it was lost.
#pragma once

#include "common/net/member.h"

// Start it zeroed, with the member set.
typedef struct {
  hmp_member *member;
  hmp_address address;
  hmp_socket *socket;
  bool credited;  // at least once
  uint64_t sent, acknowledged;
  struct {
    uint8_t *bytes;
    size_t size, capacity;
  } kept[HMP_CREDIT_WINDOW];
  double heard, last_credit, next_nudge;
} hmp_outbox;

void hmp_outbox_close(hmp_outbox *outbox);

// Takes in what the replay has said, and repairs the link. It fails with the member's error.
bool hmp_outbox_attend(hmp_outbox *outbox);

bool hmp_outbox_has_credit(const hmp_outbox *outbox);
// With credit only, and in the order of their sequence numbers.
void hmp_outbox_send(hmp_outbox *outbox, const Hmp__Transitions *transitions);

// Until there may be something to attend to.
void hmp_outbox_wait(hmp_outbox *outbox);
