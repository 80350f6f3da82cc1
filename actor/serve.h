// An actor and the evaluator as processes. Neither takes a context.
#pragma once

#include "common/net/member.h"

bool hmp_actor_serve(hmp_member *member, void *);
bool hmp_evaluator_serve(hmp_member *member, void *);
