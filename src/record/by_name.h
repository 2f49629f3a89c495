/* Finding running processes by name. */
#pragma once

#include "base/vec.h"

/** Add the other processes whose names match the extended regular expression @pattern. It is an error if none does. */
CAIRN_MUST_USE struct cairn_error *cairn_processes_by_name(const char *pattern, cairn_ids *pids);
