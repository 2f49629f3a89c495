/* What the readers take the name of an image to mean. */
#include "profile/names.h"
#include "support/check.h"

TEST(paths_tell_the_kind_of_image)
{
	static const struct {
		const char *path;
		enum cairn_image_kind kind;
	} cases[] = {
		{ "/usr/bin/kernel", CAIRN_IMAGE_FILE },
		{ "/opt/a.ko.d/app", CAIRN_IMAGE_FILE },
		{ "[vsyscall]", CAIRN_IMAGE_FILE }, // the vDSO's symbols do not describe it
		{ "[kernel.kallsyms]_text", CAIRN_IMAGE_KERNEL },
		{ "/boot/kernel/kernel", CAIRN_IMAGE_KERNEL },
		{ "/lib/modules/6.1.0/xfs.ko.xz", CAIRN_IMAGE_MODULE },
		{ "[vdso]", CAIRN_IMAGE_VDSO },
		{ "//anon", CAIRN_IMAGE_JIT },
		{ "/memfd:doublemapper (deleted)", CAIRN_IMAGE_JIT },
		{ "/SYSV00000000", CAIRN_IMAGE_JIT },
		{ "/tmp/perf-12.map", CAIRN_IMAGE_JIT },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++)
		if (cairn_image_kind_of(cairn_span_of(cases[i].path)) != cases[i].kind)
			fail_msg("%s is of the wrong kind", cases[i].path);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(paths_tell_the_kind_of_image) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
