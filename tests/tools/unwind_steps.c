/*
 * unwind_steps [-b] [-k] [-m MISSING] PROGRAM...: run a program one instruction at a time, and unwind it at each.
 * The true stack comes from watching its calls and returns. Prints "STEPS COMPLETE WRONG".
 *   -b  give the unwinder only the stack pointer and program counter
 *   -k  give it only a little of the stack, and a frame-pointer chain like the kernel's
 *   -m  treat files with this in their path as gone
 */
#include <stdio.h>

#if defined(__linux__) && defined(__x86_64__)
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "support/process_map.h"

#define MAX_THREADS 16
#define MAX_CALLS 256
#define SMALL_COPY 64
#define MAX_SHOWN 8
#define CODE_SEGMENT_32 0x23

struct thread {
	pid_t tid;
	struct user_regs_struct before; // at the previous step
	bool calls, signalled; // what that step did
	size_t depth;
	uint64_t returns[MAX_CALLS], slots[MAX_CALLS]; // a call has ended once the stack pointer is above its slot
};

static struct thread threads[MAX_THREADS];
static struct test_process_map map;
static cairn_words frames;
static uint64_t mask;
static unsigned long steps, complete_count, wrong_count;
static int memory;
static bool with_chain;

static struct thread *find_thread(pid_t tid)
{
	struct thread *thread = threads;
	while (thread->tid && thread->tid != tid && thread < threads + MAX_THREADS - 1)
		thread++;
	thread->tid = tid;
	return thread;
}

static uint64_t peek(uint64_t address, size_t size)
{
	uint64_t value = 0;
	return pread(memory, &value, size, (off_t)address) > 0 ? value : 0;
}

static bool is_call(uint64_t bytes, bool narrow)
{
	for (uint8_t byte = bytes; byte == 0x3e || byte == 0x66 || byte == 0x67 || (!narrow && byte >> 4 == 4);)
		byte = bytes >>= 8;
	return (bytes & 0xff) == 0xe8 || (bytes & 0x38ff) == 0x10ff;
}

static void enter(struct thread *thread, uint64_t return_address, uint64_t slot)
{
	if (thread->depth == MAX_CALLS)
		abort();
	thread->returns[thread->depth] = return_address;
	thread->slots[thread->depth++] = slot;
}

static void follow_calls(struct thread *thread, const struct user_regs_struct *now)
{
	size_t word = now->cs == CODE_SEGMENT_32 ? 4 : 8;
	// Alternate signal stacks are below the thread's own in these tests.
	while (thread->depth && thread->slots[thread->depth - 1] < now->rsp)
		thread->depth--;
	if (thread->signalled)
		enter(thread, thread->before.rip, thread->before.rsp - 1);
	if (thread->signalled || (thread->calls && now->rsp == thread->before.rsp - word))
		enter(thread, peek(now->rsp, word), now->rsp);
	thread->before = *now;
	thread->calls = is_call(peek(now->rip, 8), word == 4);
	thread->signalled = false;
}

static void compare(const struct thread *thread, bool complete)
{
	uint64_t truth[MAX_CALLS + 1] = { thread->before.rip };
	size_t count = thread->depth + 1;
	for (size_t i = 1; i < count; i++)
		truth[i] = thread->returns[thread->depth - i];
	bool wrong = frames.count > count || memcmp(frames.items, truth, frames.count * sizeof(*truth)) != 0 ||
		     (complete && frames.count < count);
	steps++;
	complete_count += complete;
	wrong_count += wrong;
	if (wrong ? wrong_count <= MAX_SHOWN : !complete && steps - complete_count <= MAX_SHOWN) {
		test_print_frames(&map, wrong ? "wrong" : "truncated", frames.items, frames.count);
		test_print_frames(&map, "    truth", truth, count);
	}
}

static struct cairn_error *follow_frame_pointers(const struct user_regs_struct *now)
{
	cairn_words *chain = &map.frame_pointer_chain;
	chain->count = 0;
	CAIRN_TRY(cairn_vec_push(chain, now->rip));
	for (uint64_t record = now->rbp; peek(record + 8, 8) && chain->count < MAX_CALLS; record = peek(record, 8))
		CAIRN_TRY(cairn_vec_push(chain, peek(record + 8, 8)));
	return NULL;
}

static struct cairn_error *check(struct thread *thread)
{
	struct user_regs_struct now;
	if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &now) != 0)
		return NULL; // another thread has ended the process
	follow_calls(thread, &now);
	if (!test_process_map_at(&map, now.rip)) {
		char path[64];
		snprintf(path, sizeof(path), "/proc/%d/maps", thread->tid);
		CAIRN_TRY(test_process_map_read(&map, path));
	}

	const uint64_t all[] = { now.rax,       now.rbx, now.rcx, now.rdx, now.rsi, now.rdi, now.rbp, now.rsp, now.rip,
				 [16] = now.r8, now.r9,  now.r10, now.r11, now.r12, now.r13, now.r14, now.r15 };
	uint64_t registers[CAIRN_COUNT(all)];
	for (size_t bit = 0, count = 0; bit < CAIRN_COUNT(all); bit++)
		if (mask >> bit & 1)
			registers[count++] = all[bit];
	static uint8_t stack[32768];
	if (with_chain)
		CAIRN_TRY(follow_frame_pointers(&now));
	ssize_t size = pread(memory, stack, with_chain ? SMALL_COPY : sizeof(stack), (off_t)now.rsp);
	struct cairn_thread_snapshot snapshot = { .register_mask = mask,
						  .registers = (const uint8_t *)registers,
						  .is_32_bit = now.cs == CODE_SEGMENT_32,
						  .stack = stack,
						  .stack_size = CAIRN_MAX(size, 0) };
	bool complete;
	CAIRN_TRY(test_unwind(&map, "x86_64", &snapshot, &frames, &complete));
	compare(thread, complete);
	return NULL;
}

static struct cairn_error *trace(char **command)
{
	pid_t child = fork();
	if (child == 0) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execve(command[0], command, (char *[]){ NULL });
		_exit(127);
	}
	int status = 0;
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/mem", child);
	if (waitpid(child, &status, 0) != child || !WIFSTOPPED(status) || (memory = open(path, O_RDONLY)) < 0 ||
	    ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL) != 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot trace %s", command[0]);
	for (pid_t tid = child; tid > 0; tid = waitpid(-1, &status, __WALL)) {
		if (!WIFSTOPPED(status))
			continue;
		struct thread *thread = find_thread(tid);
		CAIRN_TRY(check(thread));
		thread->signalled = WSTOPSIG(status) == SIGUSR1;
		ptrace(PTRACE_SINGLESTEP, tid, NULL, (long)(thread->signalled ? SIGUSR1 : 0));
	}
	return status == 0 ? NULL : cairn_error_new(CAIRN_ERROR_SYSTEM, "%s failed", command[0]);
}

int main(int argc, char **argv)
{
	const struct cairn_unwind_cpu *cpu = cairn_unwind_cpu_find("x86_64");
	mask = cairn_unwind_register_mask(cpu);
	for (int option; (option = getopt(argc, argv, "+bkm:")) != -1;) {
		if (option == 'b')
			mask = 1U << cairn_unwind_stack_pointer_bit(cpu) | 1U << cairn_unwind_program_counter_bit(cpu);
		else if (option == 'k')
			with_chain = true;
		else
			map.missing = optarg;
	}
	CAIRN_AUTO(cairn_error) err = trace(argv + optind);
	if (err)
		fprintf(stderr, "%s\n", err->message);
	printf("%lu %lu %lu\n", steps, complete_count, wrong_count);
	test_process_map_clear(&map);
	return err != NULL;
}
#else
int main(void)
{
	fputs("only x86-64 Linux can be stepped\n", stderr);
	return 1;
}
#endif
