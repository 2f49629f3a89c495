/*
 * Writes a FreeBSD hwpmc log from a script, sharing no code with the reader.
 *
 *   hwpmc_log VERSION 32|64 little|big <script >log
 *
 * A line is a timestamp, a record and its fields, as listed in `kinds`. Timestamps are microseconds, and in version 3
 * seconds. Numbers may be hex and sums such as 0x1000+8.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define START_SECONDS 1700000000
#define JUNK 0x5a5a5a5a // what unused fields hold, as they may in a real log
#define BUSY_CPUS 8
#define BUSY_BUFFER 2000 // samples that a CPU writes in one piece
#define BUSY_DEPTH 24

static int version, width;
static bool big_endian;
static uint8_t record[65536];
static size_t size;
static uint64_t now;

static void put_native(uint64_t value, int bytes)
{
	for (int i = 0; i < bytes; i++)
		record[size++] = (uint8_t)(value >> 8 * (big_endian ? bytes - 1 - i : i));
}

static void put32(uint64_t value)
{
	put_native(value, 4);
}

static void put64(uint64_t value)
{
	put32(value);
	put32(value >> 32);
}

static void put_address(uint64_t value)
{
	(width == 64 ? put64 : put32)(value);
}

/* A field that only the 16-byte headers have. */
static void put_newer(uint64_t value)
{
	if (version > 3)
		put32(value);
}

/* With a @field of 0, the text takes the words that it needs. */
static void put_text(const char *text, size_t field)
{
	size_t length = strlen(text) + 1;
	field = field ? field : (length + 3) / 4 * 4;
	memset(record + size, JUNK & 0xff, field);
	memcpy(record + size, text, length < field ? length : field);
	size += field;
}

static void flush(void)
{
	fwrite(record, 1, size, stdout);
	size = 0;
}

static void begin(void)
{
	size = 4;
	put32(version > 3 ? JUNK : START_SECONDS + now);
	put_native(version > 3 ? now : JUNK >> 4, version > 3 ? 8 : 4);
}

static void end(unsigned type)
{
	size_t length = size;
	size = 0;
	put32(0xee000000 | (version == 3 && type <= 3 ? type - 1 : type) << 16 | length);
	size = length;
	flush();
}

static const char *word(void)
{
	return strtok(NULL, " \t\n") ?: "";
}

static uint64_t sum(const char *text)
{
	uint64_t total = 0;
	for (char *next; *text; text = next) {
		total += strtoull(text, &next, 0);
		if (next == text) {
			fprintf(stderr, "hwpmc_log: '%s' is no number\n", text);
			exit(1);
		}
	}
	return total;
}

static uint64_t number(void)
{
	return sum(word());
}

static void write_header(void)
{
	size = 0;
	put32(0x504d434c);
	put_native(0, 2);
	put_native(number(), 2);
	const struct {
		uint8_t type;
		uint16_t size;
	} blocks[] = { { 1, 192 }, { 77, 5 }, { 0, 0 } };
	for (size_t i = 0; i < 3; i++) {
		put_native(blocks[i].type, 1);
		put_native(JUNK, 1);
		put_native(blocks[i].size, 2);
		put32(JUNK);
		for (int field = 0; blocks[i].type == 1 && field < 3; field++)
			put_text(word(), 64);
		if (blocks[i].type == 77)
			put_text("more", 5);
	}
	flush();
}

static void write_init(void)
{
	uint64_t cpu_type = number();
	const char *frequency = word();
	put32((uint32_t)version << 24 | (version == 10 ? 0 : 0x10000));
	put32(cpu_type);
	if (version == 3)
		return;
	put64(*frequency ? sum(frequency) : 1000000);
	bool is_i386 = width == 32 && cpu_type < 0x100;
	put_native(START_SECONDS, is_i386 ? 4 : 8);
	put_native(500000000, width / 8);
	if (width == 32 && !is_i386)
		put32(JUNK);
	put_text("Test-6-4D-8", 64);
}

static void write_allocate(void)
{
	for (int field = 0; field < 3; field++)
		put32(number());
	uint64_t rate = number();
	put_newer(JUNK);
	if (version > 3)
		put64(rate);
	const char *name = word();
	if (*name)
		put_text(name, version > 3 ? 56 : 64);
}

static void write_attach(void)
{
	put32(number());
	put32(number());
	put_text(word(), 0);
}

static void write_exec(void)
{
	put32(number());
	put_newer(UINT32_MAX);
	uint64_t entry = number(), linker_base = number(), program_base = number();
	put_address(version == 10 ? linker_base : entry);
	if (version == 10)
		put_address(program_base);
	if (version == 3)
		put32(UINT32_MAX);
	put_text(word(), 0);
}

static void write_map(void)
{
	put32(number());
	uint64_t start = number();
	const char *path = word();
	put_newer(number());
	put_address(start);
	put_text(path, 0);
}

static void write_unmap(void)
{
	put32(number());
	put_newer(JUNK);
	put_address(number());
	put_address(number());
}

static void write_one(void)
{
	put32(number());
	put_newer(JUNK);
}

static void write_words(void)
{
	for (const char *text; *(text = word());)
		put32(sum(text));
}

static void write_process(void)
{
	put32(number());
	put32(number());
	put_text(word(), 20);
}

static void write_thread(void)
{
	put32(number());
	put32(number());
	put32(0);
	put32(JUNK);
	put_text(word(), 20);
}

static void put_sample_head(uint64_t pid, uint64_t tid, uint64_t counter, uint64_t flags)
{
	put32(pid);
	put_newer(tid);
	put32(counter);
	put32(flags);
}

static void write_sample(void)
{
	uint64_t pid = number(), tid = number(), counter = number(), cpu = number();
	const char *mode = word();
	put_sample_head(pid, tid, counter, cpu << 16 | (mode[0] == 'u') | (mode[0] && mode[1] == '+') << 1);
	for (const char *text; *(text = word());)
		put_address(sum(text));
}

static uint64_t random_below(uint64_t limit)
{
	static uint64_t state = 1;
	state = state * 6364136223846793005 + 1442695040888963407;
	return (state >> 33) % limit;
}

/* Which of three calls a function makes: the first with a chance of @favour percent, and otherwise any. */
static uint64_t choose_call(uint64_t favour)
{
	return random_below(100) < favour ? 0 : random_below(3);
}

/* Each CPU wanders through a fixed call graph, and their buffers overlap in time. */
static void write_busy(void)
{
	uint64_t count = number(), counter = number(), low = number(), span = number() - low, favour = number();
	uint64_t stacks[BUSY_CPUS][BUSY_DEPTH] = { 0 }, start = now;
	for (uint64_t i = 0; i < count; i++) {
		uint64_t buffer = i / BUSY_BUFFER, cpu = buffer % BUSY_CPUS, *stack = stacks[cpu];
		uint64_t depth = 8 + random_below(BUSY_DEPTH - 8);
		for (uint64_t level = buffer < BUSY_CPUS ? 1 : depth - 4; level < BUSY_DEPTH; level++)
			stack[level] =
				(stack[level - 1] * 31 + 4099 * (1 + (level % 2 ? choose_call(favour) : 0))) % span;
		now = start + (buffer / BUSY_CPUS * BUSY_BUFFER + i % BUSY_BUFFER) * 100 + cpu;
		begin();
		put_sample_head(0, 100000 + cpu, counter, cpu << 16);
		put_address(low + (stack[depth - 1] + random_below(16)) % span);
		for (uint64_t level = depth - 1; level--;)
			put_address(low + 1 + stack[level]);
		end(16);
	}
}

static const struct kind {
	const char *name;
	unsigned type; // 0 if it writes whole records itself
	void (*write)(void);
	bool is_newer; // left out of version 3
} kinds[] = {
	{ "header", 0, write_header }, // ARCH MODEL RELEASE BUILD_ID
	{ "init", 3, write_init }, // CPU_TYPE [FREQUENCY]
	{ "allocate", 5, write_allocate }, // COUNTER EVENT FLAGS RATE
	{ "software", 17, write_allocate }, // COUNTER EVENT FLAGS RATE NAME
	{ "attach", 6, write_attach }, // COUNTER PID PATH
	{ "exec", 9, write_exec }, // PID ENTRY LINKER_BASE PROGRAM_BASE PATH
	{ "fork", 11, write_words }, // PARENT CHILD
	{ "exit", 12, write_one }, // PID
	{ "userdata", 13, write_one }, // VALUE
	{ "map", 14, write_map }, // PID START PATH [PAGE_SHIFT]
	{ "unmap", 15, write_unmap }, // PID START END
	{ "sample", 16, write_sample }, // PID TID COUNTER CPU u|s|u+|s+ ADDRESS...; + means multipart
	{ "busy", 0, write_busy }, // COUNT COUNTER LOW HIGH [FAVOUR]: kernel samples between those addresses
	{ "thread", 18, write_thread, true }, // TID PID NAME
	{ "thread-exit", 19, write_one, true }, // TID
	{ "process", 20, write_process, true }, // PID FLAGS NAME
	{ "close", 1, write_words },
	{ "future", 99, write_words }, // WORD...
	{ "short-sample", 16, write_words }, // WORD...
	{ NULL },
};

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	version = (int)sum(argv[1]);
	width = (int)sum(argv[2]);
	big_endian = strcmp(argv[3], "big") == 0;
	for (char line[16384]; fgets(line, sizeof(line), stdin);) {
		const char *first = strtok(line, " \t\n");
		if (!first || *first == '#')
			continue;
		now = sum(first);
		const char *name = word();
		const struct kind *kind = kinds;
		while (kind->name && strcmp(kind->name, name) != 0)
			kind++;
		if (!kind->name) {
			fprintf(stderr, "hwpmc_log: no record is called '%s'\n", name);
			return 1;
		}
		if (kind->is_newer && version == 3)
			continue;
		begin();
		kind->write();
		if (kind->type)
			end(kind->type);
	}
	return fflush(stdout) != 0;
}
