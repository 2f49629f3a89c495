#include "targets.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/file.h"

/* Formats are told by content, so the targets that share a function differ only in their seeds. */
static const struct fuzz_target targets[] = {
	{ "perf", fuzz_profile },          { "cairn", fuzz_native }, { "hwpmc", fuzz_hwpmc },
	{ "pprof-sysprof", fuzz_profile }, { "text", fuzz_profile }, { "symbols", fuzz_symbols },
	{ "unwind", fuzz_unwind },         { "pull", fuzz_pull },
};

static char folder[PATH_MAX];

void fuzz_require(struct cairn_error *err, const char *what)
{
	if (!err)
		return;
	fprintf(stderr, "%s: %s\n", what, err->message);
	abort();
}

static void empty_folder(void)
{
	DIR *listing = opendir(folder);
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		unlinkat(dirfd(listing), entry->d_name, 0);
	closedir(listing);
}

static void remove_folder(void)
{
	empty_folder();
	rmdir(folder);
}

static void make_folder(void)
{
	const char *parent = getenv("TMPDIR");
	snprintf(folder, sizeof(folder), "%s/cairn-fuzz-XXXXXX", parent ? parent : "/tmp");
	if (!mkdtemp(folder))
		fuzz_require(cairn_error_errno(CAIRN_ERROR_WRITE, "%s", folder), "making a sysroot");
	atexit(remove_folder);
}

const char *fuzz_write_file(const char *name, const uint8_t *data, size_t size)
{
	static char path[2 * PATH_MAX];
	snprintf(path, sizeof(path), "%s/%s", folder, name);
	CAIRN_AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0 || !cairn_write_all(fd, data, size))
		fuzz_require(cairn_error_errno(CAIRN_ERROR_WRITE, "%s", path), "writing the input");
	return path;
}

const struct fuzz_target *fuzz_find_target(const char *name)
{
	for (size_t i = 0; name && i < CAIRN_COUNT(targets); i++)
		if (strcmp(targets[i].name, name) == 0)
			return &targets[i];
	fprintf(stderr, "no fuzz target is named '%s'\n", name ? name : "");
	exit(CAIRN_ERROR_USAGE);
}

struct cairn_error *fuzz_run(const struct fuzz_target *target, const uint8_t *data, size_t size, uint64_t variant)
{
	if (!folder[0]) {
		make_folder();
		setlocale(LC_CTYPE, "C.UTF-8");
#ifdef __linux__
		prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); // clearing huge pages would take most of each run
#endif
	}
	const struct cairn_search search = { .sysroot = folder, .foreign = true };
	struct cairn_error *err =
		target->run(&(struct fuzz_input){ data, size, cairn_hash(data, size) + variant, &search });
	empty_folder();
	return err;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cairn_error_free(fuzz_run(fuzz_find_target(getenv("CAIRN_FUZZ_TARGET")), data, size, 0));
	return 0;
}
