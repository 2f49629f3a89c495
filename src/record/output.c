#include "record/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <time.h>

#include "base/clock.h"

#define TWO "[0-9][0-9]"
/* The start of the period in UTC, so that names sort by age. */
#define PERIOD_NAME_FORMAT "cairn-%s.%03dZ.cairn"
#define PERIOD_NAME_PATTERN "cairn-" TWO TWO TWO TWO "T" TWO TWO TWO ".[0-9]" TWO "Z.cairn"

static struct cairn_error *cannot_write(const char *path)
{
	return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot write %s", path);
}

/* Hidden, and not ending in .cairn, so that nothing takes it for a finished file. */
static struct cairn_error *open_period(struct cairn_record_output *output)
{
	if (mkdir(output->name, 0777) < 0 && errno != EEXIST)
		return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot make the folder %s", output->name);
	char *path;
	if (asprintf(&path, "%s/.cairn-%d-%llx.part", output->name, getpid(),
		     (unsigned long long)cairn_clock_ns(CLOCK_REALTIME)) < 0)
		return cairn_error_no_memory();
	CAIRN_AUTO_FREE char *temporary = path;
	if (!(output->period = fopen(temporary, "wxe")))
		return cannot_write(output->name);
	output->temporary = CAIRN_MOVE(temporary);
	return NULL;
}

static struct cairn_error *open_single(struct cairn_record_output *output)
{
	CAIRN_TRY(cairn_output_open(&output->single, output->name));
	if (isatty(fileno(output->single.file)))
		return cairn_error_new(CAIRN_ERROR_USAGE, "a recording is not for a terminal: redirect it");
	return NULL;
}

struct cairn_error *cairn_record_output_open(struct cairn_record_output *output)
{
	cairn_record_output_clear(output);
	CAIRN_TRY(output->rotates ? open_period(output) : open_single(output));
	FILE *file = output->rotates ? output->period : output->single.file;
	return cairn_error_wrap(cairn_native_writer_new(file, &output->writer), "%s", output->name);
}

static struct cairn_error *keep_old(const char *path)
{
	char *formatted;
	if (asprintf(&formatted, "%s.old", path) < 0)
		return cairn_error_no_memory();
	CAIRN_AUTO_FREE char *old = formatted;
	if (rename(path, old) < 0 && errno != ENOENT)
		return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot keep the earlier %s as %s", path, old);
	return NULL;
}

static struct cairn_error *name_period(struct cairn_record_output *output, int64_t unix_ns)
{
	time_t seconds = unix_ns / CAIRN_NS_PER_SECOND;
	struct tm date;
	char stamp[32], *path;
	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%S", gmtime_r(&seconds, &date));
	if (asprintf(&path, "%s%s" PERIOD_NAME_FORMAT, output->name, cairn_ends_with(output->name, "/") ? "" : "/",
		     stamp, (int)(unix_ns % CAIRN_NS_PER_SECOND / 1000000)) < 0)
		return cairn_error_no_memory();
	output->path = path;
	return NULL;
}

struct cairn_error *cairn_record_output_begin(struct cairn_record_output *output, const struct cairn_profile *profile)
{
	CAIRN_TRY(cairn_record_output_flush(output, profile));
	if (output->rotates) {
		CAIRN_TRY(name_period(output, profile->start_unix_ns));
	} else if (output->single.temporary) {
		CAIRN_TRY(keep_old(output->single.path));
		CAIRN_TRY(cairn_output_publish(&output->single));
		output->has_replaced = true;
	}
	output->has_begun = true;
	return NULL;
}

struct cairn_error *cairn_record_output_flush(struct cairn_record_output *output, const struct cairn_profile *profile)
{
	return cairn_error_wrap(cairn_native_flush(output->writer, profile), "%s", output->name);
}

static int is_period(const struct dirent *entry)
{
	return (entry->d_type == DT_REG || entry->d_type == DT_UNKNOWN) &&
	       fnmatch(PERIOD_NAME_PATTERN, entry->d_name, 0) == 0;
}

/* Files of earlier runs count too, or a service that restarts would fill its disk. */
static struct cairn_error *delete_oldest(const struct cairn_record_output *output)
{
	CAIRN_AUTO_CLOSE int folder = open(output->name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct dirent **entries;
	int count = folder < 0 ? -1 : scandirat(folder, ".", &entries, is_period, alphasort);
	if (count < 0)
		return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot list %s", output->name);
	struct cairn_error *err = NULL;
	size_t kept = 1; // the newest, which need not sort last if the clock was set back
	for (int i = count; i--; free(entries[i])) {
		const char *name = entries[i]->d_name;
		if (err || strcmp(name, cairn_base_name(output->path)) == 0 || kept++ < output->keep)
			continue;
		if (unlinkat(folder, name, 0) < 0 && errno != ENOENT)
			err = cairn_error_errno(CAIRN_ERROR_WRITE, "cannot delete %s in %s", name, output->name);
	}
	free(entries);
	return err;
}

struct cairn_error *cairn_record_output_finish(struct cairn_record_output *output, const struct cairn_profile *profile)
{
	CAIRN_TRY(cairn_error_wrap(cairn_native_finish(output->writer, profile), "%s", output->name));
	output->size = cairn_native_size(output->writer);
	if (!output->rotates)
		return cairn_output_commit(&output->single);
	if (fsync(fileno(output->period)) < 0 || fclose(CAIRN_MOVE(output->period)) != 0)
		return cannot_write(output->name);
	if (rename(output->temporary, output->path) < 0)
		return cannot_write(output->path);
	free(CAIRN_MOVE(output->temporary));
	return output->keep ? delete_oldest(output) : NULL;
}

void cairn_record_output_clear(struct cairn_record_output *output)
{
	cairn_native_writer_free(CAIRN_MOVE(output->writer));
	cairn_output_clear(&output->single);
	if (output->period)
		fclose(CAIRN_MOVE(output->period));
	if (output->temporary && !output->has_begun)
		unlink(output->temporary);
	free(CAIRN_MOVE(output->temporary));
	free(CAIRN_MOVE(output->path));
	output->has_begun = output->has_replaced = false;
}
