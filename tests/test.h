// Tests register themselves with Check. Each runs in a process and an empty folder of its own.
#pragma once

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/config/config.h"

void test_register(const TTest *test, int cases);

// The body runs once for each `test_case` below `cases`.
#define TEST_EACH(name, cases)                                     \
  static void name(int test_case);                                 \
  __attribute__((constructor)) static void register_##name(void) { \
    static const TTest test = {#name, name, __FILE__, __LINE__};   \
    test_register(&test, cases);                                   \
  }                                                                \
  static void name([[maybe_unused]] int test_case)
#define TEST(name) TEST_EACH(name, 1)

// Where a call that is expected to succeed or fail puts its error.
extern hmp_error test_error;

#define assert_ok(call) ck_assert_msg(call, "%s: %s", #call, test_error.text)
#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "'%s' lacks '%s'", text, part)
#define assert_fails(call, part)                      \
  do {                                                \
    ck_assert_msg(!(call), "%s did not fail", #call); \
    assert_contains(test_error.text, part);           \
  } while (0)
#define assert_near(actual, expected, tolerance) \
  ck_assert_double_eq_tol(actual, expected, tolerance)

// A path in the checkout. It lasts until the next call.
const char *test_source_path(const char *name);

// Whether a suite's models are there without fetching.
bool test_has_models(const char *folder);

// The defaults, changed by YAML.
hmp_config test_config(const char *yaml);

void test_write(const char *path, const void *data, size_t size);
char *test_read(const char *path);  // release with free()

void test_fill_normal(float *values, size_t count, double std, hmp_random *random);
