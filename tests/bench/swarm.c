// Simulated actors, a thread each. They speak the real protocol on connections of their own, but
// each sends the same recorded transitions over and over, and so costs next to nothing.
// usage: hmp-swarm HOST:PORT KEY COUNT
#include <pthread.h>
#include <stdlib.h>

#include "actor/actor.h"
#include "actor/outbox.h"
#include "actor/tasks/task.h"
#include "deploy/commands/bench.h"

static hmp_address address;
static hmp_key key;

static Hmp__Transitions recording_of(const Hmp__TaskBundle *task) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static const Hmp__Transitions *recording;
  pthread_mutex_lock(&lock);
  if (!recording) recording = hmp_actor_collect(hmp_bench_make_actor(task, &(hmp_error){}));
  pthread_mutex_unlock(&lock);
  return *recording;
}

static bool pretend(hmp_member *member, void *) {
  Hmp__Transitions message = recording_of(member->task);
  message.actor = member->index;
  hmp_outbox outbox = {.member = member};
  hmp_member_ask_for_weights(member);
  while (member->state == HMP_MEMBER_WORKING) {
    for (const Hmp__Envelope *news; (news = hmp_member_receive(member));) {
      if (!HMP_BODY(NEWS, news, news) || !news->news->weights) continue;
      message.policy_version = news->news->weights->version;
      hmp_member_ask_for_weights(member);
    }
    if (!hmp_outbox_attend(&outbox)) return false;
    message.sequence = outbox.sent + 1;
    if (hmp_outbox_has_credit(&outbox))
      hmp_outbox_send(&outbox, &message);
    else
      hmp_outbox_wait(&outbox);
  }
  hmp_outbox_close(&outbox);
  return true;
}

static void *simulate(void *) {
  hmp_member member = {hmp_node_new(), address, &key, 120, .hello = hmp_hello("actor")};
  member.hello.host = "simulated";
  member.hello.has_mujoco_version = true;
  member.hello.mujoco_version = hmp_mujoco_version();
  if (hmp_member_run(&member, pretend, NULL) != HMP_MEMBER_DONE) {
    hmp_log("%s", member.error.text);
    exit(1);
  }
  hmp_node_free(member.node);
  return NULL;
}

int main(int argc, char **argv) {
  hmp_error error = {"usage: hmp-swarm HOST:PORT KEY COUNT"};
  double count = 0;
  if (argc != 4 || !hmp_address_parse(&address, argv[1], &error) ||
      !hmp_key_read(&key, argv[2], HMP_ACTOR, &error) ||
      !hmp_parse_number(&count, argv[3], 1, HMP_MAX_ACTORS, true, &error)) {
    hmp_log("%s", error.text);
    return 2;
  }
  hmp_allow_many_connections();
  pthread_t threads[HMP_MAX_ACTORS] = {};
  for (int i = 0; i < (int)count; i++)
    if (pthread_create(&threads[i], NULL, simulate, NULL) != 0) return 1;
  for (int i = 0; i < (int)count; i++) pthread_join(threads[i], NULL);
  return 0;
}
