/* Spends CPU time under stacks that tests/stacks.bats knows. Lines that it checks end in a comment "line: NAME". */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A function that stays whole, keeps its name and makes no tail calls. */
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#define INLINE static inline __attribute__((always_inline))
#define BUSY_NS 80000000

static volatile unsigned sink;

static long cpu_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

#define FOR_A_WHILE for (long end = cpu_ns() + BUSY_NS; cpu_ns() < end;)

FRAME void burn(void)
{
	// clang-format off
	for (int i = 0; i < 200000; i++) sink += i; // line: burn
	// clang-format on
}

FRAME void spin(void)
{
	FOR_A_WHILE
	burn();
}

INLINE void inner_inline(void)
{
	spin(); // line: inner_inline
}

INLINE void outer_inline(void)
{
	inner_inline();
}

FRAME void with_inlines(void)
{
	outer_inline();
	sink++;
}

FRAME void recurse(int depth)
{
	if (depth > 1)
		recurse(depth - 1);
	else
		spin();
}

FRAME void large_frame(void)
{
	volatile char padding[100000];
	padding[0] = 0;
	spin();
	sink += padding[0];
}

FRAME void *in_thread(void *argument)
{
	spin();
	return argument;
}

FRAME void in_child(void)
{
	spin();
}

FRAME void after_exec(void)
{
	spin();
}

FRAME void handler(int number)
{
	spin();
}

FRAME void alternate_handler(int number)
{
	spin();
}

FRAME void with_signals(void)
{
	static char stack[1 << 17];
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
	sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = alternate_handler, .sa_flags = SA_ONSTACK }, NULL);
	raise(SIGUSR1);
	raise(SIGUSR2);
}

FRAME void with_vdso(void)
{
	struct timespec now;
	FOR_A_WHILE
	for (int i = 0; i < 5000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

FRAME void with_plt(void)
{
	FOR_A_WHILE
	for (int i = 0; i < 50000; i++)
		sink = labs(sink);
}

FRAME void with_plugin(const char *path)
{
	void (*entry)(void (*)(void)) = dlsym(dlopen(path, RTLD_NOW), "plugin_entry");
	entry(spin);
}

FRAME void with_generated_code(void)
{
#ifdef __x86_64__
	// push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#else
	// stp x29, x30, [sp, -16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 16; ret
	static const unsigned code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0 };
#endif
	char *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	char path[64];
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "w");
	fprintf(map, "%lx %zx generated\n", (unsigned long)page, sizeof(code));
	fclose(map);
	puts(path);
	((void (*)(void (*)(void)))page)(spin);
}

FRAME __attribute__((noreturn)) void never_returns(void)
{
	spin();
	exit(0);
}

FRAME void ends_in_call(void)
{
	never_returns(); // line: ends_in_call
}

FRAME int main(int argc, char **argv)
{
	if (argc == 1) {
		after_exec();
		return 0;
	}
	if (fork() == 0) {
		in_child();
		return execl(argv[0], argv[0], NULL);
	}
	pthread_t thread;
	pthread_create(&thread, NULL, in_thread, NULL);
	with_inlines();
	recurse(5);
	large_frame();
	with_signals();
	with_vdso();
	with_plt();
	with_plugin(argv[1]);
	with_generated_code();
	pthread_join(thread, NULL);
	wait(NULL);
	ends_in_call();
}
