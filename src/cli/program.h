/* How cairn and cairn-fleet start and end. */
#pragma once

#include "base/error.h"

/**
 * Run @dispatch, print its error, and return the exit status. Two faults that no check can prevent also end in a
 * message instead of a signal: a mapped program or debug file that is truncated in place, and a library that uses an
 * allocation that failed.
 */
int cli_main(int argc, char **argv, struct cairn_error *(*dispatch)(int argc, char **argv, int *status));
