/* `cairn push`. What sums refer to is stored before them, and pull takes a push only once all its sums are there. */
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>

#include "analysis/remarks.h"
#include "cli/terminal.h"
#include "fleet/commands.h"
#include "fleet/sums.h"

/* ClickHouse prefers few large inserts, but refuses one that spans over 100 partitions. */
#define MAX_BATCH_FILES 64
#define MAX_BATCH_BYTES ((size_t)32 << 20)
#define MAX_WINDOW 86400

struct file {
	const char *path;
	struct fleet_identity identity;
	struct stat status;
};

struct pushing {
	struct cli_call *call;
	const struct cli_push_settings *settings;
	struct cairn_load_options options;
	fleet_labels labels;
	struct fleet_server *server;
	struct cairn_strings paths;

	CAIRN_VEC(struct file) batch;
	struct fleet_dictionaries dictionaries;
	struct cairn_text sums;

	size_t pushed, known, undated;
	const char *first_undated;
};

static void pushing_clear(struct pushing *pushing)
{
	cairn_vec_clear(&pushing->labels);
	fleet_server_free(pushing->server);
	cairn_strings_clear(&pushing->paths);
	cairn_vec_clear(&pushing->batch);
	fleet_dictionary_clear(&pushing->dictionaries.frames);
	fleet_dictionary_clear(&pushing->dictionaries.stacks);
	fleet_dictionary_clear(&pushing->dictionaries.contexts);
	cairn_text_clear(&pushing->sums);
}

/* One bad file must not hold up the others, or a timer would never get past it. */
static void report_file(struct pushing *pushing, struct cairn_error *err)
{
	cli_print_error(err);
	pushing->call->status = pushing->call->status ? pushing->call->status : (int)err->kind;
	cairn_error_free(err);
}

/* Whether the server has a complete push of this recording with these labels. */
static struct cairn_error *is_stored(struct pushing *pushing, const struct fleet_identity *identity, bool *stored)
{
	CAIRN_SCOPED(cairn_text) sql = { 0 };
	cairn_text_printf(&sql, "SELECT count() FROM (SELECT push FROM sums WHERE source = ");
	fleet_quote(&sql, FLEET_LITERAL, fleet_span(identity->source));
	if (identity->is_dated)
		cairn_text_printf(&sql, " AND first_time = toDateTime(%" PRId64 ")",
				  identity->start_ns / CAIRN_NS_PER_SECOND);
	cairn_text_printf(&sql, " AND length(label_keys) = %zu", pushing->labels.count);
	fleet_match_labels(&sql, &pushing->labels);
	cairn_text_printf(&sql, " GROUP BY push HAVING uniqExact(part) = max(parts)) FORMAT RowBinary");
	CAIRN_TRY(cairn_text_error(&sql));
	uint64_t pushes;
	CAIRN_TRY(fleet_ask_number(pushing->server, cairn_text_get(&sql), &pushes));
	*stored = pushes;
	return NULL;
}

static void remove_file(struct pushing *pushing, const struct file *file)
{
	if (!pushing->settings->remove || !S_ISREG(file->status.st_mode) ||
	    !fleet_file_is_unchanged(file->path, &file->status))
		return;
	if (unlink(file->path) < 0 && errno != ENOENT)
		report_file(pushing,
			    cairn_error_errno(CAIRN_ERROR_WRITE, "%s is stored, but cannot be removed", file->path));
}

static struct cairn_error *send_batch(struct pushing *pushing)
{
	CAIRN_TRY(fleet_dictionary_store(&pushing->dictionaries.frames, pushing->server));
	CAIRN_TRY(fleet_dictionary_store(&pushing->dictionaries.stacks, pushing->server));
	CAIRN_TRY(fleet_dictionary_store(&pushing->dictionaries.contexts, pushing->server));
	CAIRN_TRY(fleet_insert(pushing->server, &fleet_sums, &pushing->sums));
	CAIRN_VEC_EACH(file, &pushing->batch) {
		bool stored = true;
		if (pushing->settings->remove)
			CAIRN_TRY(is_stored(pushing, &file->identity, &stored));
		if (!stored)
			return cairn_error_new(
				CAIRN_ERROR_UNAVAILABLE,
				"the server accepted %s but does not show it yet, so it stays: push again", file->path);
		pushing->pushed++;
		remove_file(pushing, file);
	}
	pushing->batch.count = 0;
	cairn_text_truncate(&pushing->sums, 0);
	return NULL;
}

static bool is_in_batch(const struct pushing *pushing, const struct file *file)
{
	CAIRN_VEC_EACH(other, &pushing->batch)
		if (strcmp(other->identity.source, file->identity.source) == 0)
			return true;
	return false;
}

static struct cairn_error *add_to_batch(struct pushing *pushing, const struct fleet_recording *recording,
					const struct file *file)
{
	struct cairn_error *err = fleet_add_sums(recording, &pushing->labels, (uint32_t)pushing->settings->window,
						 &pushing->dictionaries, &pushing->sums);
	CAIRN_TRY(cairn_error_wrap(err, "%s", file->path));
	if (recording->profile->counters[CAIRN_COUNTER_CUT_SHORT])
		cli_warn("%s is cut short: a longer copy of it would count as another recording, so do not push one",
			 file->path);
	if (!file->identity.is_dated && !pushing->undated++)
		pushing->first_undated = strcmp(file->path, "-") == 0 ? "standard input" : file->path;
	CAIRN_TRY(cairn_vec_push(&pushing->batch, *file));
	size_t size = pushing->sums.bytes.count + pushing->dictionaries.stacks.rows.bytes.count;
	return pushing->batch.count == MAX_BATCH_FILES || size > MAX_BATCH_BYTES ? send_batch(pushing) : NULL;
}

/* A file that was only @listed in a folder may since have been taken by `record --keep` or another push. */
static struct cairn_error *push_file(struct pushing *pushing, const char *path, bool listed)
{
	CAIRN_SCOPED(fleet_recording) recording = { 0 };
	CAIRN_AUTO(cairn_error) err =
		fleet_recording_load(&recording, path, pushing->settings->host, &pushing->options);
	if (err) {
		if (!listed || access(path, F_OK) == 0)
			report_file(pushing, CAIRN_MOVE(err));
		return NULL;
	}
	struct file file = { path, recording.identity, recording.status };
	if (is_in_batch(pushing, &file))
		CAIRN_TRY(send_batch(pushing));
	bool stored;
	CAIRN_TRY(is_stored(pushing, &file.identity, &stored));
	if (!stored)
		return add_to_batch(pushing, &recording, &file);
	pushing->known++;
	remove_file(pushing, &file);
	return NULL;
}

static int is_profile(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && cairn_ends_with(entry->d_name, ".cairn");
}

static struct cairn_error *push_listed(struct pushing *pushing, const char *folder, const char *name)
{
	CAIRN_SCOPED(cairn_text) path = { 0 };
	cairn_text_printf(&path, "%s%s%s", folder, cairn_ends_with(folder, "/") ? "" : "/", name);
	const char *kept;
	CAIRN_TRY(cairn_keep_text(&pushing->paths, &path, &kept));
	return push_file(pushing, kept, true);
}

static struct cairn_error *push_folder(struct pushing *pushing, const char *folder)
{
	CAIRN_AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_profile, alphasort);
	if (count < 0)
		report_file(pushing, cairn_error_errno(CAIRN_ERROR_NO_INPUT, "%s", folder));
	struct cairn_error *err = NULL;
	for (int i = 0; i < count; i++) {
		err = err ? err : push_listed(pushing, folder, entries[i]->d_name);
		free(entries[i]);
	}
	return err;
}

static struct cairn_error *push_operand(struct pushing *pushing, const char *path)
{
	CAIRN_SCOPED(cairn_text) perf_data = {
		0
	}; // a folder with this file is one recording by `perf record --threads`
	cairn_text_printf(&perf_data, "%s/data", path);
	CAIRN_TRY(cairn_text_error(&perf_data));
	struct stat status;
	bool is_folder = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
			 (stat(cairn_text_get(&perf_data), &status) < 0 || !S_ISREG(status.st_mode));
	return is_folder ? push_folder(pushing, path) : push_file(pushing, path, false);
}

static void print_outcome(const struct pushing *pushing)
{
	if (pushing->undated == 1)
		cli_note("%s does not say when it was recorded, so it counts as ending when it was written",
			 pushing->first_undated);
	else if (pushing->undated)
		cli_note("%s and %zu more do not say when they were recorded, so each counts as ending when it was "
			 "written",
			 pushing->first_undated, pushing->undated - 1);
	if (pushing->known)
		cli_note("pushed %zu file%s; the server already had %zu", pushing->pushed,
			 fleet_plural(pushing->pushed), pushing->known);
	else
		cli_note("pushed %zu file%s", pushing->pushed, fleet_plural(pushing->pushed));
}

static struct cairn_error *prepare(struct pushing *pushing)
{
	const struct cli_push_settings *settings = pushing->settings;
	if (!settings->window || settings->window > MAX_WINDOW)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--window takes 1 to %d seconds", MAX_WINDOW);
	if (settings->host && !*settings->host)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--host needs a name");
	CAIRN_TRY(fleet_parse_labels(&settings->labels, false, &pushing->labels));
	CAIRN_TRY(cli_load_options(&settings->view, settings->detail, &pushing->options));
	CAIRN_TRY(fleet_server_new(&settings->server, &pushing->server));
	if (settings->init)
		return fleet_create_schema(pushing->server, settings->server.database);
	return fleet_check_schema(pushing->server);
}

struct cairn_error *fleet_push(struct cli_call *call)
{
	const struct cli_push_settings *settings = call->settings;
	CAIRN_SCOPED(pushing) pushing = {
		.call = call,
		.settings = settings,
		.dictionaries = { { &fleet_frames }, { &fleet_stacks }, { &fleet_contexts } },
	};
	CAIRN_TRY(prepare(&pushing));
	if (!call->operand_count && settings->init) {
		if (!settings->quiet)
			cli_note("database '%s' is ready", settings->server.database);
		return NULL;
	}
	for (size_t i = 0; i < CAIRN_MAX(call->operand_count, 1); i++)
		CAIRN_TRY(push_operand(&pushing, call->operand_count ? call->operands[i] : CLI_DEFAULT_PROFILE));
	CAIRN_TRY(send_batch(&pushing));
	if (!settings->quiet)
		print_outcome(&pushing);
	return NULL;
}
