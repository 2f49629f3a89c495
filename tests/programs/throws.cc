// Throws exceptions through two frames, again and again.
#include <stdexcept>

extern "C" __attribute__((noinline)) void thrower(int turn)
{
	if (turn >= 0)
		throw std::runtime_error("thrown");
}

extern "C" __attribute__((noinline)) void passer(int turn)
{
	thrower(turn);
	__asm__ volatile(""); // not a tail call
}

int main()
{
	int caught = 0;
	for (int turn = 0; turn < 200000; turn++) {
		try {
			passer(turn);
		} catch (const std::exception &) {
			caught++;
		}
	}
	return caught == 0;
}
