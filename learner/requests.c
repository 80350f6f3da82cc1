#include "learner/requests.h"

#include <stdlib.h>

#include "common/file.h"

// An answer is reused for this many times what it took to make, so that however many read the
// stats, making them takes 1% of the learner's time at most.
enum { REUSE = 100, LONGEST_REQUEST = 63 };

static void answer_stats(hmp_requests *r, const hmp_peer *peer) {
  const double start = hmp_now();
  if (start >= r->answer_expires) {
    json_t *stats = r->stats(r->context);
    json_object_set_new(stats, "scaled_to", r->scaled ? json_integer(r->actors) : json_null());
    free(r->answer);
    r->answer = hmp_json_text(stats);
    json_decref(stats);
    r->answer_expires = start + fmin(REUSE * (hmp_now() - start), 1);
  }
  hmp_send_text(r->socket, peer, r->answer);
}

static bool obey(hmp_requests *r, hmp_rights rights, const char *request, hmp_error *error) {
  const bool stop = !strcmp(request, "stop");
  if (!stop && strncmp(request, "scale ", 6) != 0)
    return HMP_FAIL(error, "expected `stats`, `stop` or `scale N`");
  if (rights < HMP_OWNER) return HMP_FAIL(error, "that needs the run's owner.key");
  if (stop) {
    hmp_run_stop(r->run, "stopped");
    return true;
  }
  double actors = 0;
  if (!r->scalable) return HMP_FAIL(error, "a deterministic run cannot be scaled");
  if (!hmp_parse_number(&actors, request + 6, 0, HMP_MAX_ACTORS, true, &(hmp_error){}))
    return HMP_FAIL(error, "expected from 0 to %d actors", HMP_MAX_ACTORS);
  r->scaled = true;
  r->actors = (int)actors;
  return true;
}

void hmp_requests_answer(hmp_requests *r, const hmp_sender *from, ProtobufCBinaryData text) {
  char request[LONGEST_REQUEST + 1] = "";
  if (text.len > 0 && text.len <= LONGEST_REQUEST) memcpy(request, text.data, text.len);
  hmp_error error;
  if (!strcmp(request, "stats")) {
    answer_stats(r, &from->peer);
  } else if (obey(r, from->rights, request, &error)) {
    hmp_log("asked to %s", request);
    r->answer_expires = 0;
    answer_stats(r, &from->peer);
  } else {
    hmp_refuse(r->socket, error.text);
    json_t *refusal = json_pack("{ss}", "error", error.text);
    char *answer = hmp_json_text(refusal);
    hmp_send_text(r->socket, &from->peer, answer);
    free(answer);
    json_decref(refusal);
  }
}

void hmp_requests_free(hmp_requests *r) {
  free(r->answer);
}
