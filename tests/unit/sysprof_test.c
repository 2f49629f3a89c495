#include <link.h>
#include <stdio.h>

#include "base/text.h"
#include "formats/load.h"
#include "support/check.h"
#include "unwind/chain.h"

enum {
	SAMPLE = 2,
	MAP,
	PROCESS,
	FORK,
	JITMAP = 7,
	MARK = 10,
	FILE_CHUNK = 13,
	ALLOCATION,
	OVERLAY
};

#define KERNEL_TEXT UINT64_C(0xffffffff81000000)
#define TOKEN UINT64_C(0xe000000000000001)

struct capture {
	uint8_t bytes[8192];
	size_t size, frame; // where the current frame starts
	bool big_endian;
};

static void put_at(struct capture *capture, size_t offset, uint64_t value, size_t width)
{
	for (size_t i = 0; i < width; i++)
		capture->bytes[offset + (capture->big_endian ? width - 1 - i : i)] = value >> 8 * i;
}

static void put(struct capture *capture, uint64_t value, size_t width)
{
	put_at(capture, capture->size, value, width);
	capture->size += width;
}

static void put_bytes(struct capture *capture, const void *data, size_t size, size_t field_size)
{
	memcpy(capture->bytes + capture->size, data, size);
	capture->size += field_size;
}

static void put_string(struct capture *capture, const char *text)
{
	put_bytes(capture, text, strlen(text), strlen(text) + 1);
}

static void start_capture(struct capture *capture, bool big_endian)
{
	*capture = (struct capture){ .bytes = "\x5e\x97\xca\xfd\x01", .size = 8, .big_endian = big_endian };
	capture->bytes[5] = !big_endian;
	put_bytes(capture, "2100-01-01T01:00:00+01:00", 25, 64);
	put(capture, 5, 8);
	put(capture, 1005, 8);
	capture->size = 256;
}

static void begin(struct capture *capture, unsigned type, int32_t pid, uint64_t time)
{
	capture->frame = capture->size;
	put(capture, 0, 2);
	put(capture, 3, 2);
	put(capture, pid, 4);
	put(capture, time, 8);
	put(capture, type, 1);
	capture->size += 7;
}

static void end(struct capture *capture)
{
	capture->size = (capture->size + 7) / 8 * 8;
	put_at(capture, capture->frame, capture->size - capture->frame, 2);
}

static void add_chain(struct capture *capture, int32_t pid, int32_t tid, uint64_t time, const uint64_t *chain,
		      size_t length)
{
	begin(capture, SAMPLE, pid, time);
	put(capture, length, 2);
	put(capture, 0, 2);
	put(capture, tid, 4);
	for (size_t i = 0; i < length; i++)
		put(capture, chain[i], 8);
	end(capture);
}

#define ADD_SAMPLE(capture, pid, tid, time, ...) \
	add_chain(capture, pid, tid, time, (uint64_t[]){ __VA_ARGS__ }, CAIRN_COUNT(((uint64_t[]){ __VA_ARGS__ })))

static void add_map(struct capture *capture, int32_t pid, uint64_t time, uint64_t start, uint64_t size, uint64_t offset,
		    const char *path, const char *tail)
{
	begin(capture, MAP, pid, time);
	put(capture, start, 8);
	put(capture, start + size, 8);
	put(capture, offset, 8);
	put(capture, 0, 8);
	put_string(capture, path);
	put_string(capture, tail);
	end(capture);
}

static void add_process(struct capture *capture, int32_t pid, uint64_t time, const char *command)
{
	begin(capture, PROCESS, pid, time);
	put_string(capture, command);
	end(capture);
}

static void add_fork(struct capture *capture, int32_t parent, int32_t child, uint64_t time)
{
	begin(capture, FORK, parent, time);
	put(capture, child, 4);
	end(capture);
}

/* In two chunks. */
static void add_file(struct capture *capture, const char *path, const void *data, size_t size)
{
	for (size_t last = 0; last < 2; last++) {
		size_t part = last ? size - size / 2 : size / 2;
		begin(capture, FILE_CHUNK, -1, 0);
		put(capture, capture->big_endian ? last << 15 : last, 2);
		put(capture, part, 2);
		put_bytes(capture, path, strlen(path), 256);
		put_bytes(capture, (const char *)data + last * (size / 2), part, part);
		end(capture);
	}
}

static void add_symbols(struct capture *capture)
{
	static const struct {
		uint64_t start, end;
		const char *name;
	} symbols[] = {
		{ 0x1000, 0x1010, "main" },
		{ 0x1010, 0x1010, "_Z4workv" },
		{ 0x1800, 0x1900, "In file /nowhere/app" },
	};
	struct capture table = { .big_endian = capture->big_endian };
	for (size_t i = 0, name = 32 * (CAIRN_COUNT(symbols) + 1); i < CAIRN_COUNT(symbols); i++) {
		put(&table, symbols[i].start, 8);
		put(&table, symbols[i].end, 8);
		put(&table, 10, 4);
		put(&table, name, 4);
		put(&table, 0, 8);
		name += strlen(symbols[i].name) + 1;
	}
	table.size += 32;
	for (size_t i = 0; i < CAIRN_COUNT(symbols); i++)
		put_string(&table, symbols[i].name);
	add_file(capture, "__symbols__", table.bytes, table.size);
}

/* Names come after the samples that need them, and times are out of order. */
static void make_example(struct capture *capture, bool big_endian)
{
	start_capture(capture, big_endian);
	ADD_SAMPLE(capture, 10, 10, 90, CAIRN_CHAIN_USER, 0x1010, 0x1008, 0);
	ADD_SAMPLE(capture, 10, 10, 10, CAIRN_CHAIN_KERNEL, KERNEL_TEXT + 0x104, CAIRN_CHAIN_USER, 0x1010, 0x1008);
	add_map(capture, 10, 15, 0x1000, 0x1000, 0, "/nowhere/app (deleted)", "@00112233445566778899");
	add_process(capture, 10, 15, "/usr/bin/app --flag /tmp/x");
	add_map(capture, 10, 80, 0x1000, 0x1000, 0, "/nowhere/other.so", "@junk after the path");
	add_fork(capture, 10, 11, 20);
	add_fork(capture, 11, 12, 21);
	ADD_SAMPLE(capture, 10, 11, 30, TOKEN, 0x1850);
	ADD_SAMPLE(capture, 12, 12, 40, 0x1004);
	add_process(capture, 13, 0, "kworker/0:1 x");
	ADD_SAMPLE(capture, 13, 13, 50, CAIRN_CHAIN_KERNEL, KERNEL_TEXT);
	begin(capture, MARK, 10, 55);
	end(capture);
	for (uint64_t size = 0; size <= 64; size += 64) {
		begin(capture, ALLOCATION, 10, 60);
		put(capture, 0xabc0, 8);
		put(capture, size, 8);
		put(capture, 10, 4);
		put(capture, 1, 2);
		put(capture, 0, 2);
		put(capture, 0x1008, 8);
		end(capture);
	}
	begin(capture, JITMAP, 1, 0);
	put(capture, 1, 4);
	put(capture, TOKEN, 8);
	put_string(capture, "run (app.js:1)");
	end(capture);
	static const char kallsyms[] =
		"ffffffff81000100 T sys_read\nffffffff81000000 T idle\nffffffff81000200 T last\n";
	add_file(capture, "/proc/kallsyms", kallsyms, strlen(kallsyms));
	add_symbols(capture);
}

static void list_samples(const struct cairn_profile *profile, struct cairn_text *text)
{
	CAIRN_VEC_EACH(sample, &profile->samples) {
		const struct cairn_thread *thread = &profile->threads.items[sample->thread];
		const struct cairn_process *process = &profile->processes.items[thread->process];
		cairn_text_printf(text, "%d %s %d/%d %s=%d%s:", (int)sample->time,
				  cairn_profile_text(profile, process->name), process->pid, thread->tid,
				  cairn_profile_text(profile, profile->events.items[sample->event].name),
				  (int)sample->weight, sample->attributes == CAIRN_MODE_KERNEL ? " kernel" : "");
		for (uint32_t at = sample->stack; at != CAIRN_ROOT; at = profile->stacks.nodes.items[at].parent) {
			const struct cairn_location *location =
				&profile->locations.items[profile->stacks.nodes.items[at].key];
			uint32_t name = profile->functions.items[profile->frames.items[location->frame].function].name;
			cairn_text_printf(text, " %s", cairn_profile_text(profile, name));
			if (location->image != CAIRN_NONE) {
				const struct cairn_image *image = &profile->images.items[location->image];
				cairn_text_printf(text, "<%s%.4s>",
						  cairn_base_name(cairn_profile_text(profile, image->path)),
						  cairn_profile_text(profile, image->build_id));
			}
		}
		cairn_text_printf(text, "\n");
	}
}

static struct cairn_error *load(const struct capture *capture, size_t size, struct cairn_profile **out)
{
	return cairn_load_memory(capture->bytes, size, &(struct cairn_load_options){ 0 }, out);
}

TEST(both_byte_orders_give_the_same_named_stacks)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		struct capture capture;
		make_example(&capture, big_endian);
		CAIRN_AUTO(cairn_profile) profile = NULL;
		assert_ok(load(&capture, capture.size, &profile));
		CAIRN_SCOPED(cairn_text) text = { 0 };
		list_samples(profile, &text);
		assert_string_equal(
			cairn_text_get(&text),
			"10 app 10/10 samples=1 kernel: sys_read<[kernel.kallsyms]> work()<app0011> main<app0011>\n"
			"30 app 10/11 samples=1: run (app.js:1) [app]<app0011>\n"
			"40 app 12/12 samples=1: main<app0011>\n"
			"50 kworker/0:1 x 13/13 samples=1 kernel: idle<[kernel.kallsyms]>\n"
			"60 app 10/10 allocations=64: main<app0011>\n"
			"90 app 10/10 samples=1: work()<other.so> main<other.so>\n");
		assert_int_equal(profile->samples.items[0].cpu, 3);
		assert_int_equal(profile->start_unix_ns, INT64_C(4102444800) * CAIRN_NS_PER_SECOND);
		assert_int_equal(profile->counters[CAIRN_COUNTER_ELAPSED_NS], 1000);
		assert_int_equal(profile->counters[CAIRN_COUNTER_CUT_SHORT], 0);
	}
}

TEST(a_cut_at_any_byte_keeps_the_whole_frames)
{
	struct capture capture;
	make_example(&capture, false);
	size_t samples = 0, next_frame = 256, type = 0;
	for (size_t size = 4; size < capture.size; size++) {
		bool between_frames = size == next_frame;
		if (between_frames) {
			samples += type == SAMPLE || (type == ALLOCATION && capture.bytes[size + 16] != ALLOCATION);
			type = capture.bytes[size + 16];
			next_frame += capture.bytes[size] | capture.bytes[size + 1] << 8;
		}
		CAIRN_AUTO(cairn_profile) profile = NULL;
		assert_ok(load(&capture, size, &profile));
		assert_int_equal(profile->samples.count, samples);
		assert_int_equal(profile->counters[CAIRN_COUNTER_CUT_SHORT], !between_frames);
	}
}

TEST(damage_is_refused_with_its_place)
{
	struct capture capture;
	make_example(&capture, false);
	CAIRN_AUTO(cairn_profile) profile = NULL;
	put_at(&capture, 256 + 24, 5, 2);
	assert_error(load(&capture, capture.size, &profile), "byte 256: a frame of type 2 is too short");
	capture.bytes[4] = 2;
	assert_error(load(&capture, capture.size, &profile), "the capture has version 2");
}

TEST(any_changed_byte_gives_an_error_or_a_sound_profile)
{
	struct capture capture;
	make_example(&capture, false);
	size_t refused = 0;
	for (size_t at = 0; at < capture.size; at++) {
		capture.bytes[at] ^= 0x88;
		CAIRN_AUTO(cairn_profile) profile = NULL;
		CAIRN_AUTO(cairn_error) err = load(&capture, capture.size, &profile);
		capture.bytes[at] ^= 0x88;
		CAIRN_SCOPED(cairn_text) text = { 0 };
		if (!err)
			list_samples(profile, &text); // follows every id
		refused += err != NULL;
	}
	assert_in_range(refused, 1, capture.size / 10);
}

static __attribute__((noinline)) int code_in_this_program(void)
{
	return 0;
}

/* Map this program's code in process 10 as /app/NAME. It is the first object, so this ends the iteration. */
static int map_own_code(struct dl_phdr_info *object, size_t size __attribute__((unused)), void *capture)
{
	for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
			add_map(capture, 10, 1, object->dlpi_addr + segment->p_vaddr, segment->p_memsz,
				segment->p_offset, "/app/sysprof_test", "");
	return 1;
}

TEST(overlays_lead_to_the_files_of_a_container)
{
	CAIRN_AUTO_FREE char *folder = realpath("/proc/self/exe", NULL);
	assert_non_null(folder);
	*strrchr(folder, '/') = '\0';
	struct capture capture;
	start_capture(&capture, false);
	dl_iterate_phdr(map_own_code, &capture);
	ADD_SAMPLE(&capture, 10, 10, 7, (uintptr_t)code_in_this_program);
	const char *const layers[] = { "/nowhere", folder };
	for (size_t i = 0; i < CAIRN_COUNT(layers); i++) {
		begin(&capture, OVERLAY, 10, 9);
		put(&capture, i, 4);
		put(&capture, strlen(layers[i]), 2);
		put(&capture, strlen("/app"), 2);
		put_string(&capture, layers[i]);
		put_string(&capture, "/app");
		end(&capture);
	}
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_ok(load(&capture, capture.size, &profile));
	CAIRN_SCOPED(cairn_text) text = { 0 };
	list_samples(profile, &text);
	assert_non_null(strstr(cairn_text_get(&text), " code_in_this_program<sysprof_test"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_byte_orders_give_the_same_named_stacks),
		cmocka_unit_test(a_cut_at_any_byte_keeps_the_whole_frames),
		cmocka_unit_test(damage_is_refused_with_its_place),
		cmocka_unit_test(any_changed_byte_gives_an_error_or_a_sound_profile),
		cmocka_unit_test(overlays_lead_to_the_files_of_a_container),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
