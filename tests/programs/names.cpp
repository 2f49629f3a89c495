/* C++ functions whose inlined calls are hard to name, for the tests of names. */
#include <algorithm>
#include <vector>

#define INLINE inline __attribute__((always_inline))

volatile int sink;

namespace shapes
{
static INLINE int only_inlined(int value)
{
	return sink = value * 7;
}

static INLINE int both_ways(int value)
{
	return sink = value * 11;
}

namespace
{
struct Hidden {
	INLINE int method(int value)
	{
		return sink = value * 13;
	}
};
}

template <typename T> struct Box {
	T content;
	INLINE T open() const
	{
		return sink = content;
	}
};

int (*volatile pointer)(int) = both_ways;

__attribute__((noinline)) int work(int value)
{
	auto lambda = [](int other) __attribute__((always_inline)) {
		return sink = other * 17;
	};
	return lambda(Box<int>{ Hidden().method(both_ways(only_inlined(value))) }.open()) + pointer(value);
}
}

int main(int argc, char **)
{
	std::vector<int> numbers(100, argc);
	std::transform(numbers.begin(), numbers.end(), numbers.begin(), shapes::work);
	std::sort(numbers.begin(), numbers.end());
	return numbers[0] == 0;
}
