#include <dwarf.h>
#include <sys/utsname.h>

#include "support/check.h"
#include "support/process_map.h"
#include "unwind/expression.h"
#include "unwind/unwind.h"

/* A made-up process has generated code, a missing file and a stack, each at its own base. */
#define JIT 0x100000
#define GONE 0x200000
#define STACK 0x7000000
#define SLOT(index) (STACK + 8 * (index))
#define REGION_SIZE 0x10000

static struct cairn_error *find_code(void *context __attribute__((unused)), uint64_t address, struct cairn_code *code)
{
	uint64_t start = address - address % REGION_SIZE;
	*code = (struct cairn_code){ 0 };
	if (start == JIT || start == GONE)
		*code = (struct cairn_code){ .start = start, .end = start + REGION_SIZE, .generated = start == JIT };
	return NULL;
}

static size_t count_until_zero(const uint64_t *words)
{
	size_t count = 0;
	while (words[count])
		count++;
	return count;
}

TEST(frame_pointers_need_evidence)
{
	static const struct {
		const char *name;
		uint64_t fp, stack[6], kernel[6], expected[6]; // the walk starts at expected[0]
	} cases[] = {
		{ "generated code",
		  SLOT(1),
		  { 7, SLOT(4), JIT + 2, 7, 0, JIT + 3 },
		  { 0 },
		  { JIT + 1, JIT + 2, JIT + 3 } },
		{ "just pushed",
		  SLOT(4),
		  { SLOT(4), JIT + 2, 7, 7, 0, JIT + 3 },
		  { 0 },
		  { JIT + 1, JIT + 2, JIT + 3 } },
		{ "a loop", SLOT(1), { 7, SLOT(1), JIT + 2 }, { 0 }, { JIT + 1, JIT + 2 } },
		{ "not a return address", SLOT(0), { SLOT(2), 12345678 }, { 0 }, { JIT + 1 } },
		{ "a missing file", SLOT(1), { 7, 0, GONE + 2 }, { 0 }, { GONE + 1, GONE + 2 } },
		{ "the record of a caller", SLOT(1), { GONE + 2, 0, GONE + 3 }, { 0 }, { GONE + 1 } },
		{ "past the copy",
		  SLOT(0),
		  { SLOT(99), JIT + 2 },
		  { JIT + 1, JIT + 2, JIT + 3, GONE + 4, JIT + 5 },
		  { JIT + 1, JIT + 2, JIT + 3, GONE + 4 } },
		{ "a chain that disagrees",
		  SLOT(0),
		  { SLOT(99), JIT + 2 },
		  { JIT + 1, JIT + 9, JIT + 3 },
		  { JIT + 1, JIT + 2 } },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		uint64_t registers[] = { cases[i].fp, STACK, cases[i].expected[0] };
		struct cairn_thread_snapshot snapshot = { .register_mask = 7 << 6, // bp, sp, ip
							  .registers = (const uint8_t *)registers,
							  .stack = (const uint8_t *)cases[i].stack,
							  .stack_size = sizeof(cases[i].stack) };
		struct cairn_unwind_request request = { .cpu = cairn_unwind_cpu_find("x86_64"),
							.snapshot = &snapshot,
							.frame_pointer_chain = cases[i].kernel,
							.frame_pointer_count = count_until_zero(cases[i].kernel),
							.find_code = find_code };
		CAIRN_AUTO_VEC cairn_words chain = { 0 };
		bool complete;
		assert_ok(cairn_unwind(&request, &chain, &complete));
		size_t count = count_until_zero(cases[i].expected);
		if (complete || chain.count != 1 + count || memcmp(chain.items + 1, cases[i].expected, 8 * count) != 0)
			fail_msg("%s: %zu frames, complete=%d", cases[i].name, chain.count - 1, complete);
	}
}

TEST(a_program_that_exec_has_removed_leaves_no_frame)
{
	uint64_t registers[] = { STACK, 0x999999 };
	struct cairn_thread_snapshot snapshot = { .register_mask = 3 << 7, .registers = (const uint8_t *)registers };
	struct cairn_unwind_request request = { .cpu = cairn_unwind_cpu_find("x86_64"),
						.snapshot = &snapshot,
						.find_code = find_code };
	CAIRN_AUTO_VEC cairn_words chain = { 0 };
	bool complete;
	assert_ok(cairn_vec_push(&chain, UINT64_C(0xffffffff81000000)));
	assert_ok(cairn_unwind(&request, &chain, &complete));
	assert_true(complete);
	assert_int_equal(chain.count, 1);
}

TEST(expressions_are_bounded)
{
	static const struct {
		const char *name;
		size_t count;
		Dwarf_Op operations[5];
		uint64_t result; // 0 for a failure
	} cases[] = {
		{ "a saved word", 2, { { DW_OP_breg7, 8 }, { DW_OP_deref } }, 22 },
		{ "past the copy", 2, { { DW_OP_breg7, 9 }, { DW_OP_deref } }, 0 },
		{ "an unknown register", 1, { { DW_OP_breg6, 8 } }, 0 },
		{ "operand order", 3, { { DW_OP_lit9 }, { DW_OP_lit2 }, { DW_OP_minus } }, 7 },
		{ "rotation",
		  5,
		  { { DW_OP_lit1 }, { DW_OP_lit9 }, { DW_OP_lit4 }, { DW_OP_rot }, { DW_OP_minus } },
		  -8 },
		{ "division by zero", 3, { { DW_OP_lit9 }, { DW_OP_lit0 }, { DW_OP_div } }, 0 },
		{ "too few operands", 2, { { DW_OP_lit9 }, { DW_OP_plus } }, 0 },
		{ "an endless loop", 1, { { DW_OP_skip, -3 } }, 0 },
		{ "endless pushes", 2, { { DW_OP_lit1 }, { DW_OP_skip, -4, .offset = 1 } }, 0 },
	};
	const uint64_t words[] = { 11, 22 };
	struct cairn_stack_copy stack = { (const uint8_t *)words, STACK, sizeof(words), 8 };
	struct cairn_registers registers = { 0 };
	cairn_register_set(&registers, 7, STACK);
	struct cairn_expression_inputs inputs = { .registers = &registers, .stack = &stack };
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		uint64_t result = 0;
		bool known = cairn_expression_evaluate(cases[i].operations, cases[i].count, &inputs, &result);
		if (known != (cases[i].result != 0) || (known && result != cases[i].result))
			fail_msg("%s: known=%d", cases[i].name, known);
	}
}

/* Half of the words point into real code, at any byte of it, and half into the stack. */
static uint64_t random_word(const struct test_process_map *map, uint64_t *seed)
{
	const struct cairn_code *code = &map->mappings.items[test_random(seed) % map->mappings.count].code;
	uint64_t random = test_random(seed);
	return test_random(seed) % 2 ? code->start + random % (code->end - code->start) : SLOT(random % 300);
}

TEST(a_walk_through_garbage_ends)
{
	CAIRN_SCOPED(test_process_map) map = { 0 };
	CAIRN_AUTO(cairn_error) no_maps = test_process_map_read(&map, "/proc/self/maps");
	struct utsname machine;
	if (no_maps || uname(&machine) != 0 || !cairn_unwind_cpu_find(machine.machine))
		skip();
	const struct cairn_unwind_cpu *cpu = cairn_unwind_cpu_find(machine.machine);
	CAIRN_AUTO_VEC cairn_words frames = { 0 };
	uint64_t seed = 1, registers[33], stack[256];
	for (int round = 0; round < 3000; round++) {
		for (size_t i = 0; i < CAIRN_COUNT(registers); i++)
			registers[i] = random_word(&map, &seed);
		for (size_t i = 0; i < CAIRN_COUNT(stack); i++)
			stack[i] = random_word(&map, &seed);
		registers[cairn_unwind_stack_pointer_bit(cpu)] = STACK;
		struct cairn_thread_snapshot snapshot = { .register_mask = (UINT64_C(1) << 33) - 1,
							  .registers = (const uint8_t *)registers,
							  .stack = (const uint8_t *)stack,
							  .stack_size = test_random(&seed) % sizeof(stack) };
		bool complete;
		assert_ok(test_unwind(&map, machine.machine, &snapshot, &frames, &complete));
		assert_in_range(frames.count, 1, 2 * CAIRN_COUNT(stack));
		assert_int_equal(frames.items[0], registers[cairn_unwind_program_counter_bit(cpu)]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frame_pointers_need_evidence),
		cmocka_unit_test(a_program_that_exec_has_removed_leaves_no_frame),
		cmocka_unit_test(a_walk_through_garbage_ends),
		cmocka_unit_test(expressions_are_bounded),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
