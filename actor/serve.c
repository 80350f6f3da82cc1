#include "actor/serve.h"

#include "actor/actor.h"
#include "actor/evaluator.h"

static const Hmp__Broadcast *newest_broadcast(hmp_socket *weights) {
  const Hmp__Envelope *message = hmp_receive(weights, NULL);
  return message ? HMP_BODY(BROADCAST, broadcast, message) : NULL;
}

static uint64_t take_credit(hmp_socket *replay, uint64_t limit) {
  for (const Hmp__Envelope *message; (message = hmp_receive(replay, NULL));) {
    const Hmp__Credit *credit = HMP_BODY(CREDIT, credit, message);
    if (credit && credit->limit > limit) limit = credit->limit;
  }
  return limit;
}

static bool act_until_ended(hmp_node *node, hmp_actor *actor, hmp_socket *weights,
                            hmp_socket *replay, hmp_error *error) {
  uint64_t sent = 0;
  uint64_t limit = HMP_CREDIT_WINDOW;
  for (bool has_weights = false;;) {
    const Hmp__Broadcast *broadcast = newest_broadcast(weights);
    if (broadcast && broadcast->phase != HMP__BROADCAST__PHASE__TRAINING) return true;
    if (broadcast && broadcast->weights) {
      if (!hmp_actor_load(actor, broadcast->weights, error)) return false;
      has_weights = true;
    }
    limit = take_credit(replay, limit);
    if (has_weights && sent < limit) {
      const Hmp__Transitions *transitions = hmp_actor_collect(actor);
      hmp_send(replay, NULL, HMP_ENVELOPE(TRANSITIONS, transitions, transitions));
      sent = transitions->sequence;
    } else {
      hmp_node_wait(node, INFINITY);
    }
  }
}

bool hmp_actor_serve(hmp_node *node, const hmp_membership *run, hmp_error *error) {
  hmp_socket *weights = hmp_node_connect(node, HMP_CHANNEL_WEIGHTS, error);
  hmp_socket *replay = weights ? hmp_node_connect(node, HMP_CHANNEL_REPLAY, error) : NULL;
  hmp_actor *actor = replay ? hmp_actor_new(&run->config, run->task, run->index, error) : NULL;
  const bool ok = actor && act_until_ended(node, actor, weights, replay, error);
  hmp_actor_free(actor);
  return ok;
}

static void send_hold(void *control, bool holding) {
  Hmp__Hold hold = HMP__HOLD__INIT;
  hold.holding = holding;
  hmp_send(control, NULL, HMP_ENVELOPE(HOLD, hold, &hold));
}

bool hmp_evaluator_serve(hmp_node *node, const hmp_membership *run, hmp_error *error) {
  hmp_socket *weights = hmp_node_connect(node, HMP_CHANNEL_WEIGHTS, error);
  hmp_evaluator *evaluator =
      weights ? hmp_evaluator_new(&run->config, run->task, send_hold, run->control, error) : NULL;
  if (!evaluator) return false;
  for (Hmp__Broadcast__Phase phase = HMP__BROADCAST__PHASE__TRAINING;
       phase == HMP__BROADCAST__PHASE__TRAINING;) {
    hmp_node_wait(node, INFINITY);
    const Hmp__Broadcast *broadcast = newest_broadcast(weights);
    if (!broadcast) continue;
    phase = broadcast->phase;
    if (!broadcast->weights) continue;
    const Hmp__Evaluation *evaluation = hmp_evaluator_consider(
        evaluator, broadcast->weights, phase == HMP__BROADCAST__PHASE__LAST_WEIGHTS);
    if (evaluation) hmp_send(run->control, NULL, HMP_ENVELOPE(EVALUATION, evaluation, evaluation));
  }
  hmp_evaluator_free(evaluator);
  return true;
}
