#include "profile/stacks.h"
#include "support/check.h"

#define MAX_DEPTH 6

struct naive_stack {
	uint32_t keys[MAX_DEPTH]; // outermost first
	size_t depth;
	uint32_t id;
};

TEST(stacks_have_equal_ids_exactly_when_they_are_equal)
{
	for (uint64_t round = 0; round < 20; round++) {
		uint64_t seed = round;
		CAIRN_SCOPED(cairn_stacks) stacks = { 0 };
		CAIRN_AUTO_VEC cairn_ids keys = { 0 };
		assert_ok(cairn_stacks_reset(&stacks));
		struct naive_stack naive[400] = { 0 };
		for (struct naive_stack *stack = naive; stack < naive + CAIRN_COUNT(naive); stack++) {
			stack->depth = test_random(&seed) % (MAX_DEPTH + 1);
			for (size_t i = 0; i < stack->depth; i++) {
				stack->keys[i] = test_random(&seed) % (2 + round % 4);
				assert_ok(cairn_stacks_push(&stacks, &stack->id, stack->keys[i]));
			}
			for (const struct naive_stack *other = naive; other < stack; other++)
				assert_int_equal(other->id == stack->id,
						 other->depth == stack->depth &&
							 memcmp(other->keys, stack->keys, sizeof(stack->keys)) == 0);
			assert_ok(cairn_stacks_keys(&stacks, stack->id, &keys));
			assert_int_equal(keys.count, stack->depth);
			for (size_t i = 0; i < keys.count; i++)
				assert_int_equal(keys.items[i], stack->keys[stack->depth - 1 - i]);
		}
	}
}

TEST(a_million_children_are_each_found_again)
{
	CAIRN_SCOPED(cairn_stacks) stacks = { 0 };
	assert_ok(cairn_stacks_reset(&stacks));
	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t key = 0; key < 1000000; key++) {
			uint32_t stack = CAIRN_ROOT;
			assert_ok(cairn_stacks_push(&stacks, &stack, key));
			assert_int_equal(stack, key + 1);
		}
	}
	assert_int_equal(stacks.nodes.count, 1000001);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stacks_have_equal_ids_exactly_when_they_are_equal),
		cmocka_unit_test(a_million_children_are_each_found_again),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
