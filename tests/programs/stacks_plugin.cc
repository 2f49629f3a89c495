/* A C++ library that tests/programs/stacks.c opens while it runs. */
namespace plugin
{
template <typename Work> struct Runner {
	__attribute__((noinline)) static void run(Work work)
	{
		work();
		__asm__ volatile("");
	}
};
} // namespace plugin

extern "C" void plugin_entry(void (*work)())
{
	plugin::Runner<void (*)()>::run(work);
	__asm__ volatile("");
}
