/* An x86 program that needs no C library. */
static volatile int sink = 8;

__attribute__((noinline)) static void touch(volatile char *bytes)
{
	bytes[0] = (char)sink;
}

__attribute__((noinline)) static void recurse(int depth)
{
	char local[64];
	touch(local);
	touch(__builtin_alloca(sink));
	if (depth)
		recurse(depth - 1);
	sink++;
}

int main(void)
{
	recurse(sink);
	return 0;
}

#ifdef __i386__
#define EXIT "mov %eax, %ebx; mov $1, %eax; int $0x80"
#else
#define EXIT "mov %eax, %edi; mov $60, %eax; syscall"
#endif
__asm__(".text; .globl _start; _start: xor %ebp, %ebp; call main; " EXIT "; hlt");
