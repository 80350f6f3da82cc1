#include "actor/outbox.h"

#include <stdlib.h>

// Seconds. In a long queue for credit, nudges grow rarer.
static const double NUDGE_PERIOD = 0.5;
static const double LONGEST_NUDGE_PERIOD = 4;

void hmp_outbox_close(hmp_outbox *outbox) {
  hmp_socket_close(outbox->socket);
  for (int i = 0; i < HMP_CREDIT_WINDOW; i++) free(outbox->kept[i].bytes);
}

bool hmp_outbox_has_credit(const hmp_outbox *outbox) {
  return outbox->credited && outbox->sent < outbox->acknowledged + HMP_CREDIT_WINDOW;
}

static void send_kept(hmp_outbox *outbox, uint64_t sequence) {
  const typeof(*outbox->kept) *kept = &outbox->kept[sequence % HMP_CREDIT_WINDOW];
  hmp_send_packed(outbox->socket, NULL, kept->bytes, kept->size);
  outbox->next_nudge = hmp_now() + NUDGE_PERIOD;
}

void hmp_outbox_send(hmp_outbox *outbox, const Hmp__Transitions *transitions) {
  Hmp__Transitions message = *transitions;
  message.acknowledged = outbox->acknowledged;
  const Hmp__Envelope *envelope = HMP_ENVELOPE(TRANSITIONS, transitions, &message);
  outbox->sent = message.sequence;
  outbox->member->hello.env_steps += message.env_steps;
  outbox->member->hello.has_env_steps = true;
  typeof(*outbox->kept) *kept = &outbox->kept[outbox->sent % HMP_CREDIT_WINDOW];
  kept->size = hmp__envelope__get_packed_size(envelope);
  if (kept->size > kept->capacity)
    kept->bytes = hmp_reallocate(kept->bytes, kept->capacity = 2 * kept->size);
  hmp__envelope__pack(envelope, kept->bytes);
  send_kept(outbox, outbox->sent);
}

static bool dial(hmp_outbox *outbox) {
  hmp_member *m = outbox->member;
  hmp_socket_close(outbox->socket);
  outbox->address = m->replay;
  outbox->socket = hmp_node_connect(m->node, &m->replay, m->key, &m->error);
  outbox->heard = outbox->last_credit = hmp_now();
  outbox->next_nudge = 0;
  return outbox->socket != NULL;
}

static void take(hmp_outbox *outbox, const Hmp__Envelope *message) {
  const Hmp__Credit *credit = HMP_BODY(CREDIT, credit, message);
  const Hmp__Resend *resend = HMP_BODY(RESEND, resend, message);
  outbox->heard = hmp_now();
  if (credit && credit->stored >= outbox->acknowledged && credit->stored <= outbox->sent) {
    outbox->credited = true;
    outbox->last_credit = outbox->heard;
    outbox->member->hello.acknowledged = outbox->acknowledged = credit->stored;
    outbox->member->hello.has_acknowledged = true;
  }
  if (!resend) return;
  for (uint64_t last = HMP_MAX(resend->stored, outbox->acknowledged); last < outbox->sent; last++)
    send_kept(outbox, last + 1);
}

bool hmp_outbox_attend(hmp_outbox *outbox) {
  const hmp_member *m = outbox->member;
  if (strcmp(m->replay.text, outbox->address.text) != 0 && !dial(outbox)) return false;
  if (!outbox->socket) return true;
  for (const Hmp__Envelope *message; (message = hmp_receive(outbox->socket, NULL));)
    take(outbox, message);
  if (hmp_outbox_has_credit(outbox) || hmp_now() < outbox->next_nudge) return true;
  if (hmp_now() - outbox->heard > HMP_REDIAL_SECONDS) {
    hmp_log("no answer from the replay at %s for %d s: %s", outbox->address.text,
            HMP_REDIAL_SECONDS, hmp_socket_trouble(outbox->socket));
    if (!dial(outbox)) return false;
  }
  Hmp__Nudge nudge = HMP__NUDGE__INIT;
  nudge.actor = m->index;
  nudge.acknowledged = outbox->acknowledged;
  nudge.sent = outbox->sent;
  hmp_send(outbox->socket, NULL, HMP_ENVELOPE(NUDGE, nudge, &nudge));
  outbox->next_nudge = hmp_now() + fmin(fmax(NUDGE_PERIOD, outbox->heard - outbox->last_credit),
                                        LONGEST_NUDGE_PERIOD);
  return true;
}

void hmp_outbox_wait(hmp_outbox *outbox) {
  hmp_member_wait(outbox->member, NUDGE_PERIOD);
}
