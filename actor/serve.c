#include "actor/serve.h"

#include "actor/actor.h"
#include "actor/evaluator.h"
#include "actor/outbox.h"

// The next News that has weights, or NULL.
static const Hmp__News *next_weights(hmp_member *member) {
  for (const Hmp__Envelope *message; (message = hmp_member_receive(member));)
    if (HMP_BODY(NEWS, news, message) && message->news->weights) return message->news;
  return NULL;
}

static bool act(hmp_member *member, hmp_actor *actor, hmp_outbox *outbox) {
  for (bool has_weights = false; member->state == HMP_MEMBER_WORKING;) {
    for (const Hmp__News *news; (news = next_weights(member)); has_weights = true) {
      if (!hmp_actor_load(actor, news->weights, &member->error)) return false;
      hmp_member_ask_for_weights(member);
    }
    if (!hmp_outbox_attend(outbox)) return false;
    if (has_weights && hmp_outbox_has_credit(outbox))
      hmp_outbox_send(outbox, hmp_actor_collect(actor));
    else
      hmp_outbox_wait(outbox);
  }
  return true;
}

bool hmp_actor_serve(hmp_member *member, void *) {
  hmp_member_ask_for_weights(member);
  hmp_actor *actor = hmp_actor_new(&member->config, member->task, member->index, &member->error);
  hmp_outbox outbox = {.member = member};
  const bool ok = actor && act(member, actor, &outbox);
  hmp_outbox_close(&outbox);
  hmp_actor_free(actor);
  return ok;
}

static void send_hold(void *context, bool holding) {
  const hmp_member *member = context;
  Hmp__Hold hold = HMP__HOLD__INIT;
  hold.holding = holding;
  hmp_send(member->learner, NULL, HMP_ENVELOPE(HOLD, hold, &hold));
}

// It asks for weights only once it is free, so that what it scores is fresh.
bool hmp_evaluator_serve(hmp_member *member, void *) {
  hmp_evaluator *evaluator = hmp_evaluator_new(&member->config, member->task, member->index,
                                               send_hold, member, &member->error);
  if (!evaluator) return false;
  hmp_member_ask_for_weights(member);
  for (; member->state == HMP_MEMBER_WORKING; hmp_member_wait(member, INFINITY)) {
    const Hmp__News *news = next_weights(member);
    if (!news) continue;
    const Hmp__Evaluation *evaluation = hmp_evaluator_consider(
        evaluator, news->weights, news->phase == HMP__NEWS__PHASE__LAST_WEIGHTS);
    if (evaluation) {
      Hmp__Evaluation report = *evaluation;
      report.epoch = member->epoch;
      hmp_send(member->learner, NULL, HMP_ENVELOPE(EVALUATION, evaluation, &report));
    }
    hmp_member_ask_for_weights(member);
  }
  hmp_evaluator_free(evaluator);
  return true;
}
