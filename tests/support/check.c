#include "support/check.h"

void check_error(struct cairn_error *err, const char *part, const char *file, int line)
{
	bool as_expected = part ? err && strstr(err->message, part) : !err;
	if (!as_expected)
		print_error("expected %s, got %s\n", part ? part : "success", err ? err->message : "success");
	cairn_error_free(err);
	if (!as_expected)
		_fail(file, line);
}

uint64_t test_random(uint64_t *seed)
{
	uint64_t value = *seed += UINT64_C(0x9e3779b97f4a7c15);
	value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
	return value ^ value >> 31;
}
