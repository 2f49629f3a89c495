/* objdump gets the binary as its standard input, so no path from a profile is ever an argument. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/wait.h>

#include "analysis/decode.h"
#include "base/file.h"

#define BLANKS " \t\n"

struct request {
	int input;
	uint64_t start, end;
};

static const char *cross_objdump(const struct cairn_elf *file)
{
	switch (file->header.e_machine) {
	case EM_AARCH64:
		return "aarch64-linux-gnu-objdump";
	case EM_ARM:
		return "arm-linux-gnueabihf-objdump";
	case EM_PPC64:
		return "powerpc64le-linux-gnu-objdump";
	case EM_RISCV:
		return "riscv64-linux-gnu-objdump";
	default:
		return NULL;
	}
}

/* A descriptor of @file, or of a copy if it has no path. -1 on failure. */
static int reopen(const struct cairn_elf *file)
{
	if (file->path)
		return cairn_open_regular(file->root, file->path);
	struct cairn_cursor image = cairn_elf_image(file);
	int fd = cairn_open_scratch();
	if (fd < 0 || cairn_write_all(fd, image.data, image.size))
		return fd;
	close(fd);
	return -1;
}

static bool start(const char *program, const struct request *request, int output, pid_t *pid)
{
	char from[48], to[48];
	snprintf(from, sizeof(from), "--start-address=0x%" PRIx64, request->start);
	snprintf(to, sizeof(to), "--stop-address=0x%" PRIx64, request->end);
	const char *arguments[] = { program, "-d", "-z", "--no-show-raw-insn", from, to, "/dev/stdin", NULL };
	posix_spawn_file_actions_t actions;
	if (posix_spawn_file_actions_init(&actions) != 0)
		return false;
	bool started = posix_spawn_file_actions_adddup2(&actions, request->input, STDIN_FILENO) == 0 &&
		       posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
		       posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
		       posix_spawnp(pid, program, &actions, NULL, (char *const *)arguments, environ) == 0;
	posix_spawn_file_actions_destroy(&actions);
	return started;
}

/* Turn each run of blanks in @text into one space, and drop those at its ends. */
static void squeeze(char *text)
{
	char *to = text;
	for (const char *from = text + strspn(text, BLANKS); *from;) {
		size_t blanks = strspn(from, BLANKS);
		from += blanks;
		if (!blanks)
			*to++ = *from++;
		else if (*from)
			*to++ = ' ';
	}
	*to = '\0';
}

/* An instruction's line is "  7a4:	bl	754 <hash>". */
static struct cairn_error *parse_line(struct cairn_decoding *decoding, const struct request *request, char *line)
{
	char *text;
	struct cairn_decoded decoded = { .address = strtoull(line, &text, 16) };
	if (text == line || *text++ != ':' || decoded.address < request->start || decoded.address >= request->end ||
	    (decoding->instructions.count && decoded.address <= cairn_vec_last(&decoding->instructions)->address))
		return NULL;
	squeeze(text);
	char *label = strstr(text, " <");
	if (label) {
		*label = '\0';
		while (label > text && !strchr(" ,", label[-1]))
			label--;
		// The operand of adrp is a page of data, which only happens to lie in some function.
		decoded.target = cairn_starts_with(text, "adrp") ? 0 : strtoull(label, NULL, 16);
	}
	CAIRN_TRY(cairn_strings_intern(&decoding->strings, text, strlen(text), &decoded.text));
	return cairn_vec_push(&decoding->instructions, decoded);
}

/* Takes over @fd. */
static struct cairn_error *parse_output(struct cairn_decoding *decoding, const struct request *request, int fd)
{
	FILE *output = fdopen(fd, "r");
	if (!output) {
		close(fd);
		return cairn_error_no_memory();
	}
	CAIRN_AUTO_FREE char *line = NULL;
	struct cairn_error *err = NULL;
	for (size_t size = 0; !err && getline(&line, &size, output) > 0;)
		err = parse_line(decoding, request, line);
	fclose(output);
	return err;
}

static struct cairn_error *run(struct cairn_decoding *decoding, const struct request *request, const char *program)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "starting %s", program);
	pid_t pid;
	bool started = start(program, request, ends[1], &pid);
	close(ends[1]);
	struct cairn_error *err = parse_output(decoding, request, ends[0]);
	while (started && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
		;
	return err;
}

struct cairn_error *cairn_decode_by_objdump(struct cairn_decoding *decoding, const struct cairn_elf *file,
					    uint64_t start, uint64_t end)
{
	CAIRN_AUTO_CLOSE int input = reopen(file);
	if (input < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "handing the binary to objdump");
	const struct request request = { input, start, end };
	const char *const programs[] = { getenv("OBJDUMP"), cross_objdump(file), "objdump", "llvm-objdump" };
	for (size_t i = 0; i < CAIRN_COUNT(programs) && !decoding->instructions.count; i++)
		if (programs[i])
			CAIRN_TRY(run(decoding, &request, programs[i]));
	return NULL;
}
