/* Each text format, from a few lines to the samples that they mean. */
#include <inttypes.h>

#include "base/text.h"
#include "formats/load.h"
#include "support/check.h"

struct example {
	const char *name, *text;
	const char *samples; // as render() writes them
	const char *warning; // part of the first, or NULL for none
	bool cut;
};

/* Inlined calls are joined by '>', an image follows '@', and a line ':'. */
static void render_location(struct cairn_text *out, const struct cairn_profile *profile, uint32_t location)
{
	uint32_t chain[8], depth = 0, image = profile->locations.items[location].image;
	for (uint32_t at = profile->locations.items[location].frame; at != CAIRN_NONE;
	     at = profile->frames.items[at].outer)
		chain[depth++] = at;
	while (depth--) {
		const struct cairn_frame *frame = &profile->frames.items[chain[depth]];
		const struct cairn_function *function = &profile->functions.items[frame->function];
		cairn_text_printf(out, function->flags & CAIRN_FUNCTION_MARKER ? "*%s" : "%s",
				  cairn_profile_text(profile, function->name));
		if (frame->line)
			cairn_text_printf(out, ":%s:%u", cairn_profile_text(profile, frame->file), frame->line);
		cairn_text_printf(out, "%s", depth ? ">" : "");
	}
	if (image != CAIRN_NONE)
		cairn_text_printf(out, "@%s", cairn_profile_text(profile, profile->images.items[image].path));
}

static void render_owner(struct cairn_text *out, const struct cairn_profile *profile, const struct cairn_sample *sample)
{
	if (sample->thread != CAIRN_NONE) {
		const struct cairn_thread *thread = &profile->threads.items[sample->thread];
		int32_t pid = profile->processes.items[thread->process].pid;
		cairn_text_printf(out, " '%s'", cairn_profile_text(profile, thread->name));
		if (pid != CAIRN_NO_PID)
			cairn_text_printf(out, " pid=%d", pid);
		if (thread->tid != CAIRN_NO_PID)
			cairn_text_printf(out, " tid=%d", thread->tid);
	}
	if (sample->cpu != CAIRN_NO_CPU)
		cairn_text_printf(out, " cpu=%d", sample->cpu);
	if (profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_TIMES)
		cairn_text_printf(out, " t=%" PRIu64, sample->time);
	cairn_text_printf(out, "%s", (const char *[]){ "", " user", " kernel" }[sample->attributes]);
}

/* For each sample: its stack, weight, event (unless plain samples), owner and mode. */
static void render(struct cairn_text *out, const struct cairn_profile *profile)
{
	CAIRN_AUTO_VEC cairn_ids keys = { 0 };
	CAIRN_VEC_EACH(sample, &profile->samples) {
		const struct cairn_event *event = &profile->events.items[sample->event];
		assert_ok(cairn_stacks_keys(&profile->stacks, sample->stack, &keys));
		for (size_t i = keys.count; i-- > 0;) {
			render_location(out, profile, keys.items[i]);
			cairn_text_printf(out, i ? ";" : " ");
		}
		cairn_text_printf(out, "%" PRId64, sample->weight);
		if (event->scale)
			cairn_text_printf(out, "e-%u", event->scale);
		if (!(event->flags & CAIRN_EVENT_HAS_COUNTS))
			cairn_text_printf(out, " uncounted");
		if (event->name != event->unit)
			cairn_text_printf(out, " %s/%s", cairn_profile_text(profile, event->name),
					  cairn_profile_text(profile, event->unit));
		render_owner(out, profile, sample);
		cairn_text_printf(out, "\n");
	}
}

static struct cairn_error *load(const char *text, size_t size, struct cairn_profile **profile)
{
	return cairn_load_memory(text, size, &(struct cairn_load_options){ .detail = CAIRN_DETAIL_ADDRESS }, profile);
}

static bool matches(const char *format, const struct example *example, const char *text)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_AUTO(cairn_error) err = load(text, strlen(text), &profile);
	if (err) {
		print_error("%s: %s\n", example->name, err->message);
		return false;
	}
	CAIRN_SCOPED(cairn_text) got = { 0 };
	render(&got, profile);
	const char *found = cairn_profile_fact(profile, CAIRN_FACT_FORMAT);
	const char *warning = profile->warnings.count ? cairn_profile_text(profile, profile->warnings.items[0]) : "";
	bool cut = profile->counters[CAIRN_COUNTER_CUT_SHORT];
	if (strcmp(found, format) == 0 && strcmp(cairn_text_get(&got), example->samples) == 0 && cut == example->cut &&
	    (example->warning ? strstr(warning, example->warning) != NULL : !*warning))
		return true;
	print_error("%s: as %s, cut=%d, warning '%s':\n%s", example->name, found, cut, warning, cairn_text_get(&got));
	return false;
}

/* With a BOM, a comment, trailing blanks, CRLF and no final newline. */
static void save_carelessly(struct cairn_text *out, const char *text)
{
	cairn_text_printf(out, "\xef\xbb\xbf# a note 1\r\n\r\n");
	for (const char *at = text; *at && at[strspn(at, "\n")]; at++)
		cairn_text_add(out, *at == '\n' ? " \t\r\n" : at, *at == '\n' ? 4 : 1);
}

static void check_examples(const char *format, const struct example *examples, size_t count)
{
	size_t failed = 0;
	for (const struct example *example = examples; example < examples + count; example++) {
		CAIRN_SCOPED(cairn_text) saved = { 0 };
		save_carelessly(&saved, example->text);
		failed += !matches(format, example, example->text) ||
			  (!example->warning && !example->cut && !matches(format, example, cairn_text_get(&saved)));
		// No prefix may crash a reader.
		for (size_t size = 0; example->text[size]; size++) {
			CAIRN_AUTO(cairn_profile) profile = NULL;
			cairn_error_free(load(example->text, size, &profile));
		}
	}
	assert_int_equal(failed, 0);
}

#define GOOD(title, input, result) \
	{ \
		.name = (title), .text = (input), .samples = (result) \
	}

TEST(folded)
{
	static const struct example examples[] = {
		GOOD("names", "a b;[c];größe(int, 2) 3\nmain\t4\n", "a b;[c];größe(int, 2) 3\nmain 4\n"),
		GOOD("one frame", "main 5\n", "main 5\n"),
		GOOD("mangled", "main;_Z3fooi 1\n", "main;foo(int) 1\n"),
		GOOD("whole numbers", "a;b 1e3\na 2.0\nb +7\nc 0\n", "a;b 1000\na 2\nb 7\nc 0\n"),
		GOOD("fractions", "a;b 2\na .5\nb 25E-3\n",
		     "a;b 2000e-3 uncounted\na 500e-3 uncounted\nb 25e-3 uncounted\n"),
		GOOD("a double's noise", "a;b 0.30000000000000004\na 0.19999999999999998\n",
		     "a;b 3e-1 uncounted\na 2e-1 uncounted\n"),
		GOOD("negative", "a;b 2\na -3\n", "a;b 2 uncounted\na -3 uncounted\n"),
		GOOD("largest", "a;b 9223372036854775807\n", "a;b 9223372036854775807\n"),
		GOOD("suffixes", "a;b_[j];c_[i];d_[k] 1\na;w_[w] 2\n",
		     "a;b_[j]>c_[i]@[jit];d_[k]@[kernel] 1 kernel\na;w_[w] 2 user\n"),
		GOOD("markers", "[truncated];[unknown];[blocked] 1\n", "*[truncated];[unknown];*[blocked] 1\n"),
		GOOD("markers of wall time", "[no stack];[running] 1\n", "*[no stack];*[running] 1\n"),
		GOOD("comments", "# a;b 1\n#a;b\n#total 5\n#\n;#1;b 2\n", "#1;b 2\n"),
		{ "a stack like a comment", "a;b 1\n#1 worker;main;f 90\n", "a;b 1\n",
		  "line 2 (byte 6) looks like a stack", false },
		GOOD("empty names", "a;;b; 1\n 2\n", "a;[unknown];b 1\n[unknown] 2\n"),
		GOOD("DTrace's names", "unix`a;zfs`b 1\nunix`a 2\n", "unix`a;zfs`b 1\nunix`a 2\n"),
		{ "bad line", "a;b 1\na;c 1,5\na 2\n", "a;b 1\na 2\n", "line 2 (byte 6) is not a stack", false },
		{ "cut", "a;b 1\na;c", "a;b 1\n", "line 2", true },
		{ "two counts", "a;b 1 2\na;c 3 4\n", "a;b 1 2\na;c 3 4\n", "cairn diff", false },
	};
	check_examples("folded", examples, CAIRN_COUNT(examples));
}

#define HEADER "app 7 1.5: 10 cycles:\n"
#define OWNER " 10 cycles/count 'app' tid=7 t=1500000000"
#define FRAME "\t            1185 f+0xc (/a)\n"

TEST(perf_script_headers)
{
	static const struct example examples[] = {
		GOOD("every field", "my app 2  12/13 [001] U   5.000000007:       1000 cpu-clock:u: \n" FRAME,
		     "f@/a 1000 cpu-clock:u/nanoseconds 'my app 2' pid=12 tid=13 cpu=1 t=5000000007 user\n"),
		GOOD("time of day", "app 7 2024-01-02 03:04:05.678901 1.5: 10 cycles:\n" FRAME, "f@/a" OWNER " user\n"),
		GOOD("no time", "sshd: x 15294 cpu-clock: \n" FRAME,
		     "f@/a 1 cpu-clock/samples 'sshd: x' tid=15294 user\n"),
		GOOD("period, no thread", "dd       5000 cycles: \n" FRAME, "f@/a 5000 cycles/count 'dd' user\n"),
		GOOD("exited thread", ":-1    -1 [000] 1.0: e: \n" FRAME,
		     "f@/a 1 e/samples ':-1' tid=-1 cpu=0 t=1000000000 user\n"),
		GOOD("command only", "dd \n" FRAME "\ncc \n" FRAME, "f@/a 1 'dd' user\nf@/a 1 'cc' user\n"),
		GOOD("no header", "\n" FRAME FRAME "\n\n" FRAME, "f@/a;f@/a 1 user\nf@/a 1 user\n"),
		GOOD("tracepoint", "  a 1 [000] 2.0: sched:sched_switch: prev_comm=a ==> next_pid=3\n",
		     "[unknown] 1 sched:sched_switch/samples 'a' tid=1 cpu=0 t=2000000000\n"),
		GOOD("single lines",
		     "  app 7 1.5: 10 cycles:  ffffffff9b201293 [unknown] ([unknown])\n"
		     "  app 7 1.5: 10 cycles: 1185 f (/a)\n",
		     "[unknown]" OWNER " kernel\nf@/a" OWNER " user\n"),
		GOOD("data address",
		     "app 7 1.5: 10 cycles:     7f0000001000 buf (/b)     55a32a724185 f (/a) ABI:2 AX:0x1\n",
		     "f@/a" OWNER " user\n"),
		GOOD("data address and chain", "app 7 1.5: 10 cycles:     7f0000001000\n" FRAME,
		     "f@/a" OWNER " user\n"),
		GOOD("out of order", "app 7 2.0: 10 cycles:\n\t1 g (/a)\n\n" HEADER FRAME,
		     "f@/a" OWNER " user\ng@/a 10 cycles/count 'app' tid=7 t=2000000000 user\n"),
		GOOD("records", "app 7 1.0: PERF_RECORD_COMM exec: app:7/7\nPERF_RECORD_FINISHED_ROUND\n" HEADER FRAME,
		     "f@/a" OWNER " user\n"),
		{ "damaged header", HEADER FRAME "\n???\n\t1 g (/a)\n\n" HEADER FRAME,
		  "f@/a" OWNER " user\nf@/a" OWNER " user\n", "line 4", false },
		{ "cut header", HEADER FRAME "\napp 7 1.6: 1", "f@/a" OWNER " user\n", "line 4", true },
		{ "cut after a header", HEADER FRAME "\n" HEADER,
		  "f@/a" OWNER " user\n*[truncated];[unknown]" OWNER "\n", NULL, true },
	};
	check_examples("perf-script", examples, CAIRN_COUNT(examples));
}

TEST(perf_script_frames)
{
	static const struct example examples[] = {
		GOOD("names", HEADER "\t1 g(void (*)(int)) const+0x1 (/my dir/b (deleted))\n\t2 _Z1hv (/a+0x2)\n",
		     "h()@/a;g(void (*)(int)) const@/my dir/b (deleted)" OWNER " user\n"),
		GOOD("no images", HEADER "\t1 g(int)\n\t2\n", "[unknown];g(int)" OWNER " user\n"),
		GOOD("unnamed", HEADER "\tffffffffc0001000 [unknown] ([xfs])\n\t2 [unknown] (/lib/c.so)\n",
		     "[c.so]@/lib/c.so;[xfs]@[xfs]" OWNER " kernel\n"),
		GOOD("inlined",
		     HEADER "\t1 c (inlined)\n\t1 b (inlined)\n\t1 a (/a)\n\t2 start (inlined)\n\t3 _start (/a)\n",
		     "_start@/a;start;a>b>c@/a" OWNER " user\n"),
		GOOD("lines",
		     HEADER
		     "\t1 b+0x1\n  b.h:6 (inlined)\n\t1 a (/a)\n  a.c:8\n\t2 m (/a)\n  ??:0\n\t3 s (/a)\n  a[3]\n",
		     "s@/a;m@/a;a:a.c:8>b:b.h:6@/a" OWNER " user\n"),
		GOOD("Java",
		     HEADER "\t1 LA;::a->LB;::b+0x4 (/tmp/perf-7.map)\n\t2 P::operator->(S::T) (/tmp/perf-7.map)\n",
		     "P::operator->(S::T)@/tmp/perf-7.map;LA;::a>LB;::b@/tmp/perf-7.map" OWNER " user\n"),
		GOOD("stray blank and comment", HEADER "\n" FRAME "\n# note: 1\n" FRAME, "f@/a;f@/a" OWNER " user\n"),
		GOOD("no blank between samples", HEADER FRAME HEADER FRAME, "f@/a" OWNER " user\nf@/a" OWNER " user\n"),
		{ "bad line", HEADER FRAME "bad line\n" FRAME, "f@/a;f@/a" OWNER " user\n", "line 3", false },
		{ "bad indented line", HEADER FRAME "\tbad line\n" FRAME, "f@/a;f@/a" OWNER " user\n", "line 3",
		  false },
		{ "cut", HEADER FRAME "\t  12 mai", "*[truncated];f@/a" OWNER " user\n", "line 3", true },
	};
	check_examples("perf-script", examples, CAIRN_COUNT(examples));
}

#define IN "              "
#define KERNEL IN "zfs`w+0x1\n" IN "unix`sys+0x2\n"
#define USER IN "libc.so.1`write+0xa\n" IN "zfs`main\n"
#define BOTH "main@zfs;write@libc.so.1;sys@unix;w@zfs"

TEST(dtrace)
{
	static const struct example examples[] = {
		GOOD("banner",
		     "dtrace: description 'x' matched 1 probe\nCPU ID FUNCTION:NAME\n  0  64  :tick-1s\n\n" KERNEL IN
		     "3\n",
		     "sys@unix;w@zfs 3 kernel\n"),
		GOOD("both stacks", KERNEL "\n" USER IN "3\n\n" USER IN "4\n",
		     BOTH " 3 kernel\nmain@zfs;write@libc.so.1 4 user\n"),
		GOOD("user stack first", USER "\n" KERNEL IN "3\n", BOTH " 3 kernel\n"),
		GOOD("keys above", "  my app        42\n" KERNEL IN "3\n", "sys@unix;w@zfs 3 'my app' pid=42 kernel\n"),
		GOOD("pid above", "       42\n" KERNEL IN "3\n", "sys@unix;w@zfs 3 '' pid=42 kernel\n"),
		GOOD("keys below", "  idle        1\n\n" KERNEL "  app         3\n",
		     "[unknown] 1 'idle'\nsys@unix;w@zfs 3 'app' kernel\n"),
		GOOD("empty stack", IN "  1\n\n" IN "0x10\n" IN "A.run()V\n" IN "  2\n",
		     "[unknown] 1\nA.run()V;0x10 2\n"),
		{ "bad line", KERNEL "oops\n" IN "3\n", "sys@unix;w@zfs 3 kernel\n", "line 3", false },
		{ "cut", KERNEL IN "3\n\n" USER, "sys@unix;w@zfs 3 kernel\n", "line 5", true },
	};
	check_examples("dtrace", examples, CAIRN_COUNT(examples));
}

TEST(bpftrace)
{
	static const struct example examples[] = {
		GOOD("one stack", "Attaching 1 probe...\n^C\n\n@[]: 1\n@[\n    f(int)+1\n    0x7f10\n]: 2\n",
		     "[unknown] 1\n0x7f10;f(int) 2 user\n"),
		GOOD("both stacks", "@[\n  k+1\n  do_syscall_64+2\n, \n  u+3\n, app]: 2\n@[\n  k+1\n, , app]: 3\n",
		     "u;do_syscall_64@[kernel];k@[kernel] 2 'app' kernel\nk@[kernel] 3 'app' kernel\n"),
		GOOD("user stack first", "@[app, 7, 8, \n  u+3\n, \n  ret_from_fork+2\n]: 2\n",
		     "u;ret_from_fork@[kernel] 2 'app' pid=7 tid=8 kernel\n"),
		GOOD("perf mode", "@[\n\t7f10 f+1 (/a)\n\n]: 2\n", "f@/a 2 user\n"),
		GOOD("named maps", "@bytes[\n  f+1\n]: -2\n@us[\n  f+1\n]: 3\n",
		     "f -2 uncounted @bytes/count\nf 3 uncounted @us/count\n"),
		{ "other map", "@[\n  f+1\n]: 2\n@start[7]: 99\n", "f 2\n", "line 4", false },
		{ "histogram", "@[\n  f+1\n]: 2\n@h[\n  f+1\n]: \n", "f 2\n", "line 4", false },
		{ "cut", "@[\n  f+1\n]: 2\n@[\n  g+1\n", "f 2\n", "line 4", true },
	};
	check_examples("bpftrace", examples, CAIRN_COUNT(examples));
}

TEST(pmcstat)
{
	static const struct example examples[] = {
		GOOD("tree",
		     "@ c [6 samples]\n\n100.0%  [6]  f @ /boot/kernel/kernel\n 50.00%  [3]   g @ /b\n  100.0%  [3]    "
		     "m\n"
		     " 33.33%  [2]   h\n\n@ c [1 samples]\n\n100.0%  [1]  0x20 @ /b\n",
		     "m@/b;g@/b;f@/boot/kernel/kernel 3 c/samples kernel\nh@/b;f@/boot/kernel/kernel 2 c/samples "
		     "kernel\n"
		     "f@/boot/kernel/kernel 1 c/samples kernel\n0x20@/b 1 c/samples user\n"),
		{ "trimmed", "@ c [9 samples]\n\n11.11%  [1]  f @ /a\n", "f@/a 1 c/samples user\n",
		  "9 samples but lists 1", false },
		{ "too many callers", "@ c [1 samples]\n100.0%  [1]  f @ /a\n 200%  [2]  g\n",
		  "f@/a 1 c/samples user\n", "line 3", false },
		{ "cut", "@ c [1 samples]\n100.0%  [1]  f @ /a\n 100.0%  [", "*[truncated];f@/a 1 c/samples user\n",
		  "line 3", true },
	};
	check_examples("pmcstat", examples, CAIRN_COUNT(examples));
}

TEST(what_is_no_profile_is_refused)
{
	static const char *const texts[] = {
		"hello\n",
		"The answer is 42\n",
		"One thing; then another, on page 3\n",
		"1 2\n3 4\n",
		"12\n34\n",
		"name,count\nfoo,1\n",
		"1;2;3 4\n5;6;7 8\n",
		"MemTotal: 123\nMemFree: 45\n",
		"#include <stdio.h>\nint main(void)\n{\n\treturn 0;\n}\n",
		"{\n  \"a\": 1\n}\n",
		"Run `make` and see\n3\n",
		"0000000000001185 T main\n0000000000001190 T work\n",
		"[    1.234567] usb 1-1: new device 2\n",
		"events: Ir\nfn=main\n16 20\n",
		"UID_MIN     1000\nUID_MAX    60000\n",
		"  Call the function\n  named`open'\n  and see\n  page\n     12\n",
		"# only a comment\n",
	};
	for (size_t i = 0; i < CAIRN_COUNT(texts); i++) {
		CAIRN_AUTO(cairn_profile) profile = NULL;
		CAIRN_AUTO(cairn_error) err = load(texts[i], strlen(texts[i]), &profile);
		if (!err || !strstr(err->message, "not a profile"))
			fail_msg("%s: %s", texts[i],
				 err ? err->message : cairn_profile_fact(profile, CAIRN_FACT_FORMAT));
	}
}

TEST(errors_name_the_cause)
{
	static const char utf16[] = "\xff\xfe"
				    "a\0 \0001\0",
			  large[] = "a;b 1\na;c 9223372036854775808\n";
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_error(load(utf16, sizeof(utf16) - 1, &profile), "UTF-16");
	assert_error(load("a;b 1\ra 2\r", 10, &profile), "carriage returns");
	assert_error(load(large, strlen(large), &profile), "line 2 (byte 6): the samples' weights");
}

TEST(lost_samples_are_counted)
{
	static const char *const texts[] = {
		HEADER FRAME "\napp 7 2.0: PERF_RECORD_LOST lost 12\n",
		"dtrace: 12 aggregation drops on CPU 3\n" KERNEL IN "3\n",
		"Lost 12 events\n@[\n  f+1\n]: 2\n",
	};
	for (size_t i = 0; i < CAIRN_COUNT(texts); i++) {
		CAIRN_AUTO(cairn_profile) profile = NULL;
		assert_ok(load(texts[i], strlen(texts[i]), &profile));
		assert_int_equal(profile->counters[CAIRN_COUNTER_LOST_SAMPLES], 12);
		assert_int_equal(profile->warnings.count, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(folded),
		cmocka_unit_test(perf_script_headers),
		cmocka_unit_test(perf_script_frames),
		cmocka_unit_test(dtrace),
		cmocka_unit_test(bpftrace),
		cmocka_unit_test(pmcstat),
		cmocka_unit_test(what_is_no_profile_is_refused),
		cmocka_unit_test(errors_name_the_cause),
		cmocka_unit_test(lost_samples_are_counted),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
