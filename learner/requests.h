// The plain requests that the learner's socket answers with JSON: `stats`, and for the owner `stop`
// and `scale N`.
#pragma once

#include "common/net/node.h"
#include "learner/run.h"

typedef struct {
  hmp_socket *socket;
  hmp_run *run;
  json_t *(*stats)(void *context);
  void *context;
  bool scalable;

  bool scaled;
  int actors;  // that `scale` last asked for; the launcher reads it from the stats
  char *answer;
  double answer_expires;
} hmp_requests;

void hmp_requests_answer(hmp_requests *requests, const hmp_sender *from, ProtobufCBinaryData text);
void hmp_requests_free(hmp_requests *requests);
