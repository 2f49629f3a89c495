/*
 * An aarch64 program that samples itself. It prints its mappings, and writes to the file "snapshots" each sample's
 * registers and stack, with the stack that libgcc's unwinder finds. Every other sample is taken inside the handler.
 */
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>

#define SAMPLES 400
#define MAX_FRAMES 64
#define OUT_OF_LINE __attribute__((noinline))

static struct snapshot {
	uint64_t registers[33], stack_size, frame_count, frames[MAX_FRAMES];
	char stack[16384];
} snapshots[SAMPLES];
static volatile int count, sink;
static volatile size_t size = 40;
static __thread char *stack_top;

static void save(const ucontext_t *context, void **frames, int frame_count)
{
	struct snapshot *snapshot = &snapshots[count++];
	memcpy(snapshot->registers, (const char *)&context->uc_mcontext + sizeof(uint64_t),
	       sizeof(snapshot->registers));
	char *sp = (char *)snapshot->registers[31];
	snapshot->stack_size = stack_top - sp;
	memcpy(snapshot->stack, sp, snapshot->stack_size);
	snapshot->frame_count = frame_count;
	memcpy(snapshot->frames, frames, frame_count * sizeof(*frames));
}

static void handler(int number, siginfo_t *info, void *interrupted)
{
	void *frames[MAX_FRAMES];
	int frame_count = backtrace(frames, MAX_FRAMES);
	ucontext_t here;
	if (count == SAMPLES)
		return;
	save(interrupted, frames + 2, frame_count - 2);
	getcontext(&here);
	uint64_t *registers = (uint64_t *)&here.uc_mcontext + 1;
	frames[0] = (void *)(registers[32] = registers[30]);
	save(&here, frames, frame_count);
	sink++;
}

OUT_OF_LINE static int leaf(int value)
{
	return value * sink;
}

static int compare(const void *a, const void *b)
{
	char variable[size];
	memset(variable, sink, size);
	return leaf(*(const int *)a) - *(const int *)b + variable[sink & 7];
}

OUT_OF_LINE static void recurse(int depth)
{
	int numbers[] = { 3, 1, 2 };
	if (depth)
		recurse(depth - 1);
	else
		qsort(numbers, 3, sizeof(*numbers), compare);
	sink += numbers[0];
}

static void mask_timer(int how)
{
	sigset_t timer;
	sigemptyset(&timer);
	sigaddset(&timer, SIGALRM);
	pthread_sigmask(how, &timer, NULL);
}

static void work_until(int samples)
{
	mask_timer(SIG_UNBLOCK);
	while (count < samples)
		recurse(3);
	mask_timer(SIG_BLOCK);
}

static void *thread_main(void *argument)
{
	stack_top = (char *)__builtin_frame_address(0) + 1024;
	work_until(SAMPLES);
	return argument;
}

static int print_mappings(struct dl_phdr_info *info, size_t info_size, void *program)
{
	for (const ElfW(Phdr) *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum; header++) {
		uint64_t start = info->dlpi_addr + header->p_vaddr;
		if (header->p_type == PT_LOAD && header->p_flags & PF_X)
			printf("%lx-%lx r-xp %lx 0:0 0 %s\n", start, start + header->p_memsz, header->p_offset,
			       *info->dlpi_name ? info->dlpi_name : (char *)program);
	}
	return 0;
}

int main(int argc, char **argv)
{
	void *frame;
	pthread_t thread;
	backtrace(&frame, 1); // loads libgcc, which a handler must not do
	stack_top = (char *)argv;
	mask_timer(SIG_BLOCK);
	sigaction(SIGALRM, &(struct sigaction){ .sa_sigaction = handler, .sa_flags = SA_SIGINFO }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 2000 }, { 0, 2000 } }, NULL);
	work_until(SAMPLES / 2);
	pthread_create(&thread, NULL, thread_main, NULL);
	pthread_join(thread, NULL);
	dl_iterate_phdr(print_mappings, argv[0]);
	FILE *file = fopen("snapshots", "w");
	return !file || fwrite(snapshots, sizeof(snapshots), 1, file) != 1 || fclose(file) != 0;
}
