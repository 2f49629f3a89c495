#pragma once

/**
 * From now on, two faults that no check can prevent end cairn with a message instead of a signal: a mapped program or
 * debug file that is truncated in place, and a library that uses an allocation that failed.
 */
void cli_explain_faults(void);
