/* A program that needs no C library, with inlined calls, a call through the PLT and a frame of variable size. */
int outside(void *data);
int work(int size);

static volatile int sink;

static inline __attribute__((always_inline)) int inner(int value)
{
	return sink = outside(0) + value;
}

static inline __attribute__((always_inline)) int middle(int value)
{
	return inner(value) ? inner(sink) : 3;
}

static __attribute__((noinline)) int leaf(int value)
{
	return value * sink;
}

int work(int size)
{
	char aligned[8] __attribute__((aligned(64)));
	return middle(size) + outside(__builtin_alloca(size)) + outside(aligned) + leaf(size);
}
