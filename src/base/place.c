#include "base/place.h"

#include <sys/stat.h>

struct cairn_error *cairn_check_place(const char *option, const char *path, bool is_directory)
{
	struct stat status;
	if (!path)
		return NULL;
	if (stat(path, &status) < 0)
		return cairn_error_errno(CAIRN_ERROR_NO_INPUT, "%s %s", option, path);
	if (S_ISDIR(status.st_mode) != is_directory)
		return cairn_error_new(CAIRN_ERROR_NO_INPUT, "%s %s: %s directory", option, path,
				       is_directory ? "not a" : "a");
	return NULL;
}
