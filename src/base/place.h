/* Checking the files and directories that options name. */
#pragma once

#include "base/error.h"

/** Fail, naming @option, unless @path is NULL or exists as that kind. A mistake would only show as missing names. */
CAIRN_MUST_USE struct cairn_error *cairn_check_place(const char *option, const char *path, bool is_directory);
