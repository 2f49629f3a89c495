/* cmocka, and checks for cairn's error objects. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/** Fail the test with the error's message unless @call succeeds. */
#define assert_ok(call) check_error((call), NULL, __FILE__, __LINE__)

/** Fail the test unless @call gives an error whose message contains @part. */
#define assert_error(call, part) check_error((call), (part), __FILE__, __LINE__)

void check_error(struct cairn_error *err, const char *part, const char *file, int line);

/** Declare a test function. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/** The next number of a seeded sequence, the same on every machine. */
uint64_t test_random(uint64_t *seed);
