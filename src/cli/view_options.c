/* The options of every view, and loading by them. */
#include <fcntl.h>
#include <sys/stat.h>

#include "analysis/patterns.h"
#include "base/place.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "symbols/reading.h"

#define FIELD(name) offsetof(struct cli_view_settings, name)

const struct cli_option cli_json_options[] = {
	{ "json", 0, CLI_FLAG, FIELD(json), NULL, "write JSON" },
	{ NULL },
};

const struct cli_option cli_output_options[] = {
	{ "output", 'o', CLI_TEXT, FIELD(output), "FILE", "write here instead of to standard output" },
	{ "strict", 0, CLI_FLAG, FIELD(strict), NULL, "exit with status 65 if there is a quality warning" },
	{ NULL },
};

const struct cli_option cli_filter_options[] = {
	{ "events", 'e', CLI_TEXTS, FIELD(filter.events), "LIST", "of these events instead of the main one" },
	{ "pids", 'p', CLI_TEXTS, FIELD(filter.pids), "LIST", "of these process ids" },
	{ "lwps", 't', CLI_TEXTS, FIELD(filter.tids), "LIST", "of these thread ids" },
	{ "processes", 'P', CLI_TEXTS, FIELD(filter.processes), "LIST", "of processes with these names" },
	{ "threads", 'T', CLI_TEXTS, FIELD(filter.threads), "LIST", "of threads with these names" },
	{ "cpus", 'c', CLI_TEXTS, FIELD(filter.cpus), "LIST", "from these CPUs, such as 0,4-7" },
	{ "kernel", 'k', CLI_FLAG, FIELD(filter.kernel), NULL, "taken in the kernel" },
	{ "user", 'u', CLI_FLAG, FIELD(filter.user), NULL, "taken in user code" },
	{ "time", 0, CLI_TEXT, FIELD(filter.time), "FROM,TO",
	  "in these seconds from the start; either may be left out" },
	{ "label", 0, CLI_TEXTS, FIELD(filter.labels), "KEY=VALUE", "with this label" },
	{ "focus", 0, CLI_TEXTS, FIELD(filter.focus), "RE", "with a function in the stack that matches" },
	{ "ignore", 0, CLI_TEXTS, FIELD(filter.ignore), "RE", "with no function in the stack that matches" },
	{ "ldlat", 0, CLI_COUNT, FIELD(filter.min_load_latency), "N",
	  "AMD IBS: a fetch or cache miss took N cycles or more" },
	{ "oplat", 0, CLI_COUNT, FIELD(filter.min_op_latency), "N", "AMD IBS: retiring took N cycles or more" },
	{ "mmio", 0, CLI_FLAG, FIELD(filter.mmio), NULL, "AMD IBS: a load or store to device memory" },
	{ "idle", 0, CLI_FLAG, FIELD(filter.idle), NULL, "also of threads that never ran during the recording" },
	{ NULL },
};

static const char *const splits[] = { "", "process", "thread", "cpu", NULL };

const struct cli_option cli_shape_options[] = {
	{ "hide", 0, CLI_TEXTS, FIELD(shape.hide), "RE", "remove matching frames; their cost goes to the caller" },
	{ "collapse-recursion", 0, CLI_FLAG, FIELD(shape.collapse_recursion), NULL,
	  "show a function that calls itself as one frame" },
	{ "no-inline", 0, CLI_FLAG, FIELD(shape.no_inline), NULL,
	  "count inlined calls as the function that holds them" },
	{ "no-demangle", 0, CLI_FLAG, FIELD(shape.no_demangle), NULL, "show symbols as the linker knows them" },
	{ "short-names", 0, CLI_FLAG, FIELD(shape.short_names), NULL, "leave out parameters and template arguments" },
	{ "split", 0, CLI_CHOICE, FIELD(shape.split), "BY", "put a frame above every stack", splits },
	{ NULL },
};

const struct cli_option cli_search_options[] = {
	{ "sysroot", 0, CLI_TEXT, FIELD(sysroot), "DIR", "a copy of the recorded machine's files (default: $SYSROOT)" },
	{ "debug-dir", 0, CLI_TEXTS, FIELD(debug_dirs), "DIR", "another place with debug files or binaries" },
	{ "kallsyms", 0, CLI_TEXT, FIELD(kallsyms), "FILE", "a copy of the recorded kernel's /proc/kallsyms" },
	{ "kernel-dir", 0, CLI_TEXT, FIELD(kernel_dir), "DIR",
	  "FreeBSD before 14: where the kernel was (default: /boot/kernel)" },
	{ "event-name", 0, CLI_TEXTS, FIELD(event_names), "N=NAME",
	  "FreeBSD: the name of event N, which its logs leave out" },
	{ "source-map", 0, CLI_TEXTS, FIELD(source_maps), "OLD=NEW", "sources that were under OLD are now under NEW" },
	{ "debuginfod", 0, CLI_FLAG, FIELD(debuginfod), NULL,
	  "fetch debug files from the servers in $DEBUGINFOD_URLS" },
	{ NULL },
};

/* Each input needs the symbols, and a pipe gives them only once. So they are kept for as long as the program runs. */
static struct cairn_error *keep_piped_kallsyms(struct cairn_search *search)
{
	static cairn_bytes text;
	static bool was_read;
	struct stat status;
	if (!search->kallsyms || stat(search->kallsyms, &status) < 0 || S_ISREG(status.st_mode))
		return NULL;
	search->kallsyms_text = &text;
	if (was_read)
		return NULL;
	was_read = true;
	CAIRN_AUTO_CLOSE int fd = open(search->kallsyms, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? cairn_error_errno(CAIRN_ERROR_NO_INPUT, "cannot open %s", search->kallsyms)
		      : cairn_read_rest(fd, &text);
}

struct cairn_error *cli_load_options(const struct cli_view_settings *settings, enum cairn_detail detail,
				     struct cairn_load_options *options)
{
	CAIRN_SCOPED(cairn_patterns) hide = { 0 };
	CAIRN_TRY(cairn_patterns_init(&hide, &settings->shape.hide, "--hide"));
	CAIRN_TRY(cairn_filter_check(&settings->filter));
	CAIRN_VEC_EACH(map, &settings->source_maps)
		if (!strchr(*map, '='))
			return cairn_error_new(CAIRN_ERROR_USAGE, "--source-map takes OLD=NEW, not '%s'", *map);
	CAIRN_VEC_EACH(name, &settings->event_names)
		if (!strchr(*name, '=') || cairn_ends_with(*name, "="))
			return cairn_error_new(CAIRN_ERROR_USAGE,
					       "--event-name takes NUMBER=NAME, such as 106=cycles, not '%s'", *name);
	const char *urls = getenv("DEBUGINFOD_URLS");
	if (settings->debuginfod && !(urls && *urls))
		return cairn_error_new(CAIRN_ERROR_USAGE,
				       "--debuginfod needs the addresses of servers in DEBUGINFOD_URLS");

	const char *sysroot = settings->sysroot ? settings->sysroot : getenv("SYSROOT");
	sysroot = sysroot && *sysroot ? sysroot : NULL;
	CAIRN_TRY(cairn_check_place(settings->sysroot ? "--sysroot" : "SYSROOT", sysroot, true));
	CAIRN_TRY(cairn_check_place("--kallsyms", settings->kallsyms, false));
	CAIRN_VEC_EACH(directory, &settings->debug_dirs)
		CAIRN_TRY(cairn_check_place("--debug-dir", *directory, true));
	*options = (struct cairn_load_options){
		.detail = detail,
		.no_inline = settings->shape.no_inline,
		.kernel_dir = settings->kernel_dir,
		.event_names = settings->event_names.items,
		.event_name_count = settings->event_names.count,
		.search = {
			.sysroot = sysroot,
			.debug_dirs = settings->debug_dirs.items,
			.debug_dir_count = settings->debug_dirs.count,
			.kallsyms = settings->kallsyms,
			.debuginfod = settings->debuginfod,
		},
	};
	return keep_piped_kallsyms(&options->search);
}

struct cairn_error *cli_places(const struct cli_view_settings *settings, struct cairn_places *places)
{
	struct cairn_load_options options = { 0 };
	CAIRN_TRY(cli_load_options(settings, CAIRN_DETAIL_ADDRESS, &options));
	*places = (struct cairn_places){ options.search, settings->source_maps };
	return NULL;
}

struct cairn_error *cli_load(const struct cli_view_settings *settings, enum cairn_detail detail,
			     const char *const *paths, size_t count, struct cairn_profile **out)
{
	static const char *const default_paths[] = { CLI_DEFAULT_PROFILE };
	struct cairn_load_options options;
	CAIRN_TRY(cli_load_options(settings, detail, &options));
	if (!count && access(CLI_DEFAULT_PROFILE, F_OK) < 0)
		return cairn_error_new(CAIRN_ERROR_NO_INPUT, "there is no " CLI_DEFAULT_PROFILE " here: %s",
				       access("perf.data", F_OK) == 0
					       ? "name a file, such as perf.data"
					       : "name a file, or make one with `cairn record -- COMMAND`");
	CAIRN_SCOPED(cli_progress) progress = { 0 };
	options.watcher = cli_progress_start(&progress);
	return cairn_load(count ? paths : default_paths, count ? count : 1, &options, out);
}
