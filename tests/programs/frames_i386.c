/* A 32-bit x86 program that needs no C library. */
static volatile int sink = 8;

__attribute__((noinline)) static void touch(volatile char *bytes)
{
	bytes[0] = (char)sink;
}

__attribute__((noinline)) static void recurse(int depth)
{
	char aligned[64] __attribute__((aligned(64)));
	touch(aligned);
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

__asm__(".globl _start\n_start: xor %ebp, %ebp; call main; mov %eax, %ebx; mov $1, %eax; int $0x80; hlt");
