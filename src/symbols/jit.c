#include "symbols/jit.h"

#include <fnmatch.h>
#include <limits.h>

#include "base/file.h"
#include "symbols/demangle.h"
#include "symbols/jitdump.h"
#include "symbols/reading.h"

/* How much sample time may pass before the files of a live process are looked at again. */
#define REFRESH_NS (CAIRN_NS_PER_SECOND / 100)

/* A file that its process may still be writing. */
struct growing_file {
	char *path; // as the process knows it
	int fd; // -1 until it exists; kept open only while live, since a container's files vanish with it
	bool done;
	cairn_bytes pending; // the start of a line or record
};

struct dump_file {
	struct growing_file file;
	struct cairn_jitdump reader;
};

struct cairn_jit {
	const struct cairn_search *search;
	int32_t pid;
	bool live;
	const char *remedy;
	bool has_names; // some request has found one
	bool fresh; // the files were read for a sample at `read_time`
	uint64_t read_time;
	struct growing_file map;
	CAIRN_VEC(struct dump_file) dumps;
	struct cairn_jit_code mapped, dumped;
};

static const char *remedy_for(const char *process_name)
{
	static const struct {
		const char *pattern, *remedy;
	} runtimes[] = {
		{ "node*", "run node with --perf-basic-prof" },
		{ "deno", "run deno with --v8-flags=--perf-basic-prof" },
		{ "chrom*", "run it with --no-sandbox --js-flags=--perf-basic-prof" },
		{ "java",
		  "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer" },
		{ "dotnet", "run it with DOTNET_PerfMapEnabled=1" },
		{ "mono*", "run mono with --jitmap" },
		{ "python*", "run python with -X perf" },
		{ "ruby*", "run ruby with --yjit-perf" },
		{ "php*", "run php with -d opcache.jit_debug=0x10" },
		{ "beam*", "run erl with +JPperf true" },
		{ "julia*", "run julia with ENABLE_JITPROFILING=1" },
		{ "luajit*", "build LuaJIT with -DLUAJIT_USE_PERFTOOLS" },
		{ "wasmtime", "run wasmtime with --profile=perfmap" },
		{ "postgres*", "set jit_profiling_support=on" },
		{ "qemu*", "run qemu with -perfmap" },
	};
	for (size_t i = 0; process_name && i < CAIRN_COUNT(runtimes); i++) {
		if (fnmatch(runtimes[i].pattern, process_name, 0) == 0)
			return runtimes[i].remedy;
	}
	return "have the runtime write /tmp/perf-PID.map or a jitdump";
}

/* The pid that a running process has in its own namespace: the last one on its NSpid line. */
static struct cairn_error *read_own_pid(int32_t pid, int32_t *own)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	CAIRN_AUTO_CLOSE int fd = cairn_open_regular(NULL, path);
	CAIRN_AUTO_VEC cairn_bytes status = { 0 };
	CAIRN_TRY(cairn_read_rest(fd, &status));
	CAIRN_TRY(cairn_vec_push(&status, '\0'));
	char *at = strstr((char *)status.items, "\nNSpid:");
	for (at = at ? at + strlen("\nNSpid:") : NULL; at && *at == '\t';)
		*own = strtol(at + 1, &at, 10);
	return NULL;
}

struct cairn_error *cairn_jit_new(const struct cairn_search *search, const struct cairn_jit_request *request,
				  struct cairn_jit **out)
{
	CAIRN_TRY_ALLOC(*out, 1);
	**out = (struct cairn_jit){ search, request->pid, request->live, remedy_for(request->process_name),
				    .map.fd = -1 };
	return NULL;
}

static void close_file(struct growing_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	cairn_vec_clear(&file->pending);
	file->fd = -1;
	file->done = true;
}

void cairn_jit_free(struct cairn_jit *jit)
{
	if (!jit)
		return;
	CAIRN_VEC_EACH(dump, &jit->dumps) {
		close_file(&dump->file);
		free(dump->file.path);
		cairn_jitdump_clear(&dump->reader);
	}
	cairn_vec_clear(&jit->dumps);
	close_file(&jit->map);
	free(jit->map.path);
	cairn_jit_code_clear(&jit->mapped);
	cairn_jit_code_clear(&jit->dumped);
	free(jit);
}

bool cairn_is_jitdump_path(const char *path)
{
	return fnmatch("jit-[0-9]*.dump", cairn_base_name(path), 0) == 0;
}

struct cairn_error *cairn_jit_add_dump(struct cairn_jit *jit, const char *path, bool monotonic)
{
	CAIRN_VEC_EACH(dump, &jit->dumps) {
		if (strcmp(dump->file.path, path) == 0)
			return NULL;
	}
	CAIRN_TRY(cairn_vec_reserve(&jit->dumps, jit->dumps.count + 1));
	struct dump_file dump = { .file = { .path = strdup(path), .fd = -1 }, .reader.monotonic = monotonic };
	if (!dump.file.path)
		return cairn_error_no_memory();
	jit->dumps.items[jit->dumps.count++] = dump;
	jit->fresh = false;
	return NULL;
}

static int open_file(const struct cairn_jit *jit, const char *path)
{
	const struct cairn_search *search = jit->search;
	int fd = -1;
	if (jit->live) {
		char root[PATH_MAX];
		snprintf(root, sizeof(root), "/proc/%d/root", jit->pid);
		fd = cairn_open_regular(root, path);
		if (fd >= 0 || access(root, X_OK) == 0)
			return fd;
	}
	// Pids repeat, so what the user points at comes before what happens to lie in /tmp.
	for (size_t i = 0; fd < 0 && i < search->debug_dir_count; i++)
		fd = cairn_open_regular(search->debug_dirs[i], cairn_base_name(path));
	if (fd < 0 && (search->sysroot || !search->foreign))
		fd = cairn_open_regular(search->sysroot, path);
	return fd;
}

static struct cairn_error *read_on(const struct cairn_jit *jit, struct growing_file *file)
{
	if (file->fd < 0 && !file->done)
		file->fd = open_file(jit, file->path);
	return file->fd < 0 ? NULL : cairn_read_rest(file->fd, &file->pending);
}

static void consume(const struct cairn_jit *jit, struct growing_file *file, size_t used)
{
	file->pending.count -= used;
	if (!jit->live)
		close_file(file);
	else if (used)
		memmove(file->pending.items, file->pending.items + used, file->pending.count);
}

static struct cairn_error *read_map(struct cairn_jit *jit)
{
	struct growing_file *map = &jit->map;
	if (!map->path) {
		int32_t pid = jit->pid;
		if (jit->live)
			CAIRN_TRY(read_own_pid(jit->pid, &pid));
		char *path;
		if (asprintf(&path, CAIRN_JIT_PATH_FORMAT, pid) < 0)
			return cairn_error_no_memory();
		map->path = path;
	}
	CAIRN_TRY(read_on(jit, map));
	size_t whole = map->pending.count;
	while (jit->live && whole && map->pending.items[whole - 1] != '\n')
		whole--;
	for (struct cairn_span text = { (const char *)map->pending.items, whole }, line;
	     cairn_take_line(&text, &line);) {
		struct cairn_jit_piece piece = { 0 };
		if (!cairn_take_hex(&line, &piece.start) || !cairn_take_hex(&line, &piece.size))
			continue;
		CAIRN_TRY(cairn_jit_code_string(&jit->mapped, line, &piece.name));
		CAIRN_TRY(cairn_jit_code_add(&jit->mapped, &piece));
	}
	consume(jit, map, whole);
	return NULL;
}

static struct cairn_error *refresh(struct cairn_jit *jit, uint64_t time)
{
	if (jit->fresh && (!jit->live || time < jit->read_time || time - jit->read_time < REFRESH_NS))
		return NULL;
	jit->fresh = true;
	jit->read_time = time;
	CAIRN_VEC_EACH(dump, &jit->dumps) {
		size_t used;
		CAIRN_TRY(read_on(jit, &dump->file));
		CAIRN_TRY(cairn_jitdump_read(&dump->reader, &dump->file.pending, &jit->dumped, &used));
		consume(jit, &dump->file, used);
	}
	return read_map(jit);
}

static struct cairn_error *add_frame(const struct cairn_jit_code *code, const struct cairn_jit_piece *piece,
				     const struct cairn_naming *naming, uint64_t address, uint32_t *frame)
{
	struct cairn_profile *profile = naming->profile;
	const char *const *texts = code->strings.texts.items;
	struct cairn_function function = { piece->start, piece->start + piece->size, .image = naming->image };
	struct cairn_frame row = { .outer = CAIRN_NONE };
	CAIRN_TRY(cairn_profile_string(profile, texts[piece->name], &function.symbol));
	CAIRN_TRY(cairn_add_function(profile, &function, &row.function));
	const struct cairn_jit_line *line = naming->lines ? cairn_jit_code_line(code, piece, address) : NULL;
	if (line) {
		row.line = line->line;
		CAIRN_TRY(cairn_profile_string(profile, texts[line->file], &row.file));
	}
	return cairn_table_intern(&profile->frames, &row, frame);
}

struct cairn_error *cairn_jit_name(struct cairn_jit *jit, const struct cairn_naming *naming, uint64_t address,
				   uint64_t time, uint32_t *frame, bool *stable)
{
	CAIRN_TRY(refresh(jit, time));
	struct cairn_reach *reach = cairn_naming_open_reach(naming);
	const struct cairn_jit_code *code = &jit->dumped;
	const struct cairn_jit_piece *piece = cairn_jit_code_find(code, address, time, stable, reach);
	if (!piece) {
		code = &jit->mapped;
		piece = cairn_jit_code_find(code, address, time, stable, reach);
	}
	*stable &= !jit->live;
	*frame = CAIRN_NONE;
	// A map that names nothing was left by an earlier process with this pid.
	jit->has_names |= piece != NULL;
	if (!jit->has_names)
		return cairn_naming_problem(naming, CAIRN_IMAGE_NO_SYMBOLS, jit->remedy);
	if (naming->profile->images.items[naming->image].problem)
		CAIRN_TRY(cairn_naming_problem(naming, CAIRN_IMAGE_FINE, NULL));
	return piece ? add_frame(code, piece, naming, address, frame) : NULL;
}
