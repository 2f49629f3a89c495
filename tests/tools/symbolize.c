/*
 * Addresses in, names out: shows what src/symbols makes of a file, a kernel or generated code.
 * Each line of input is a hex address, and for generated code maybe a time. Each line of output has that address's
 * frames, innermost first and separated by tabs. The last line tells the image's problem, if it has one.
 * Without --lines it fails if an address within the reach of the one before has other frames.
 */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "symbols/binary.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"

enum option_id {
	SYSROOT,
	DEBUG_DIR,
	KALLSYMS,
	FOREIGN,
	DEBUGINFOD, // where files are
	BUILD_ID,
	INODE,
	GENERATION,
	RECORDED,
	RELEASE,
	FD, // what the recording says
	INLINES,
	LINES,
	SYMBOLS,
	FUNCTIONS, // what to show; the last is bounds and declarations
	MAPPINGS, // the input is the file offsets of mappings of this size
	KERNEL,
	MODULE, // where its text starts
	COUNT, // end with how many requests the reach would not have spared
	JIT,
	PROCESS,
	LIVE,
	JITDUMP,
	MONOTONIC,
	OPTION_COUNT
};

static const struct option options[OPTION_COUNT + 1] = {
	[SYSROOT] = { "sysroot", true },
	[DEBUG_DIR] = { "debug-dir", true },
	[KALLSYMS] = { "kallsyms", true },
	[FOREIGN] = { "foreign" },
	[DEBUGINFOD] = { "debuginfod" },
	[BUILD_ID] = { "build-id", true },
	[INODE] = { "inode", true },
	[GENERATION] = { "generation", true },
	[RECORDED] = { "recorded", true },
	[RELEASE] = { "release", true },
	[FD] = { "fd", true },
	[INLINES] = { "inlines" },
	[LINES] = { "lines" },
	[SYMBOLS] = { "symbols" },
	[FUNCTIONS] = { "functions" },
	[MAPPINGS] = { "mappings", true },
	[KERNEL] = { "kernel", true },
	[MODULE] = { "module", true },
	[JIT] = { "jit", true },
	[PROCESS] = { "process", true },
	[LIVE] = { "live" },
	[JITDUMP] = { "jitdump", true },
	[MONOTONIC] = { "monotonic" },
	[COUNT] = { "count" },
};

struct tool {
	const char *given[OPTION_COUNT]; // NULL if absent
	struct cairn_search search;
	struct cairn_naming naming;
	struct cairn_binary *binary;
	struct cairn_kernel *kernel;
	struct cairn_jit *jit;
	/* The last address that was not within the reach of an earlier one. */
	uint64_t known_address;
	struct cairn_reach known_reach;
	uint32_t known_frame;
	size_t known_count;
};

static void tool_clear(struct tool *tool)
{
	cairn_binary_free(tool->binary);
	cairn_kernel_free(tool->kernel);
	cairn_jit_free(tool->jit);
	cairn_profile_free(tool->naming.profile);
}

static uint64_t number(const struct tool *tool, enum option_id id)
{
	return tool->given[id] ? strtoull(tool->given[id], NULL, 0) : 0;
}

static struct cairn_error *open_source(struct tool *tool, const char *path)
{
	const char *const *given = tool->given;
	enum cairn_image_kind kind = given[MODULE]                 ? CAIRN_IMAGE_MODULE
				     : given[KERNEL]               ? CAIRN_IMAGE_KERNEL
				     : given[JIT]                  ? CAIRN_IMAGE_JIT
				     : strcmp(path, "[vdso]") == 0 ? CAIRN_IMAGE_VDSO
								   : CAIRN_IMAGE_FILE;
	CAIRN_TRY(cairn_profile_image(tool->naming.profile, path, given[BUILD_ID], kind, &tool->naming.image));
	if (given[KERNEL] || given[MODULE]) {
		struct cairn_kernel_request request = { given[BUILD_ID], given[RELEASE], "_text",
							number(tool, KERNEL) };
		return cairn_kernel_new(&tool->search, &request, &tool->kernel);
	}
	if (given[JIT]) {
		struct cairn_jit_request request = { number(tool, JIT), given[PROCESS], given[LIVE] };
		CAIRN_TRY(cairn_jit_new(&tool->search, &request, &tool->jit));
		return given[JITDUMP] ? cairn_jit_add_dump(tool->jit, given[JITDUMP], given[MONOTONIC]) : NULL;
	}
	struct cairn_binary_request request = {
		.path = path,
		.build_id = given[BUILD_ID],
		.kind = kind,
		.has_fd = given[FD],
		.fd = number(tool, FD),
		.inode = number(tool, INODE),
		.inode_generation = number(tool, GENERATION),
		.recorded_unix_ns = number(tool, RECORDED),
		.kernel_release = given[RELEASE],
	};
	enum cairn_image_problem problem;
	CAIRN_TRY(cairn_binary_open(&tool->search, &request, &tool->binary, &problem));
	return cairn_naming_problem(&tool->naming, problem, NULL);
}

static void print_frames(const struct tool *tool, uint32_t id)
{
	const struct cairn_profile *profile = tool->naming.profile;
	if (id == CAIRN_NONE)
		putchar('?');
	for (; id != CAIRN_NONE; id = profile->frames.items[id].outer) {
		const struct cairn_frame *frame = &profile->frames.items[id];
		const struct cairn_function *function = &profile->functions.items[frame->function];
		fputs(cairn_profile_text(profile, tool->given[SYMBOLS] ? function->symbol : function->name), stdout);
		if (tool->given[FUNCTIONS])
			printf(" [%" PRIx64 "-%" PRIx64 " %s:%u]", function->start, function->end,
			       cairn_profile_text(profile, function->file), function->line);
		if (tool->naming.lines)
			printf(" at %s:%u", cairn_profile_text(profile, frame->file), frame->line);
		if (frame->outer != CAIRN_NONE)
			putchar('\t');
	}
}

static struct cairn_error *check_reach(struct tool *tool, uint64_t address, uint32_t frame, bool stable)
{
	uint64_t known = tool->known_address;
	if (tool->known_count &&
	    (address < known ? known - address <= tool->known_reach.below : address - known <= tool->known_reach.above))
		return frame == tool->known_frame
			       ? NULL
			       : cairn_error_new(CAIRN_ERROR_DATA, "%" PRIx64 " reaches too far, to %" PRIx64, known,
						 address);
	if (stable) {
		tool->known_address = address;
		tool->known_reach = *tool->naming.reach;
		tool->known_frame = frame;
		tool->known_count++;
	}
	return NULL;
}

static struct cairn_error *answer(struct tool *tool, uint64_t address, uint64_t time)
{
	uint32_t frame = CAIRN_NONE;
	bool stable = true;
	*tool->naming.reach = (struct cairn_reach){ 0 };
	if (tool->given[MAPPINGS] && tool->binary &&
	    cairn_binary_mapped_address(tool->binary, address, number(tool, MAPPINGS), &address)) {
		printf("%" PRIx64 "\n", address);
		return NULL;
	}
	uint64_t base = number(tool, tool->given[MODULE] ? MODULE : KERNEL);
	if (tool->binary && !tool->given[MAPPINGS])
		CAIRN_TRY(cairn_binary_name(tool->binary, &tool->naming, address, &frame));
	else if (tool->kernel)
		CAIRN_TRY(cairn_kernel_name(tool->kernel, &tool->naming, address, base, &frame));
	else if (tool->jit)
		CAIRN_TRY(cairn_jit_name(tool->jit, &tool->naming, address, time, &frame, &stable));
	print_frames(tool, frame);
	puts(stable ? "" : " (for now)");
	return check_reach(tool, address, frame, stable);
}

static struct cairn_error *run(struct tool *tool, const char *path)
{
	static const char *const problems[] = { NULL, "no symbols", "missing", "stale", "unreadable" };
	CAIRN_TRY(cairn_profile_new(&tool->naming.profile));
	CAIRN_TRY(open_source(tool, path));
	for (char line[256], *rest; fgets(line, sizeof(line), stdin);) {
		uint64_t address = strtoull(line, &rest, 16);
		CAIRN_TRY(answer(tool, address, strtoull(rest, NULL, 10)));
		if (tool->given[LIVE])
			fflush(stdout);
	}
	if (tool->given[COUNT])
		printf("requests: %zu\n", tool->known_count);
	const struct cairn_image *image = &tool->naming.profile->images.items[tool->naming.image];
	if (image->problem)
		printf("problem: %s%s%s\n", problems[image->problem], image->remedy ? ": " : "",
		       cairn_profile_text(tool->naming.profile, image->remedy));
	return NULL;
}

int main(int argc, char **argv)
{
	CAIRN_SCOPED(tool) tool = { 0 };
	const char **given = tool.given;
	for (int status, id; (status = getopt_long(argc, argv, "", options, &id)) != -1;) {
		if (status)
			return CAIRN_ERROR_USAGE;
		given[id] = optarg ? optarg : "";
	}
	tool.search = (struct cairn_search){
		.sysroot = given[SYSROOT],
		.debug_dirs = &given[DEBUG_DIR],
		.debug_dir_count = given[DEBUG_DIR] != NULL,
		.kallsyms = given[KALLSYMS],
		.foreign = given[FOREIGN],
		.debuginfod = given[DEBUGINFOD],
	};
	struct cairn_reach reach;
	tool.naming = (struct cairn_naming){ .reach = &reach, .inlines = given[INLINES], .lines = given[LINES] };
	CAIRN_AUTO(cairn_error) err = run(&tool, optind < argc ? argv[optind] : "");
	if (err)
		fprintf(stderr, "symbolize: %s\n", err->message);
	return err ? (int)err->kind : 0;
}
