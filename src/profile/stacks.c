#include "profile/stacks.h"

struct cairn_error *cairn_stacks_reset(struct cairn_stacks *stacks)
{
	cairn_map_clear(&stacks->other_children);
	stacks->nodes.count = 0;
	return cairn_vec_push(&stacks->nodes, (struct cairn_stack_node){ CAIRN_NONE, CAIRN_NONE });
}

void cairn_stacks_clear(struct cairn_stacks *stacks)
{
	cairn_map_clear(&stacks->other_children);
	cairn_vec_clear(&stacks->nodes);
}

struct cairn_error *cairn_stacks_add(struct cairn_stacks *stacks, uint32_t parent, uint32_t key)
{
	size_t child = stacks->nodes.count;
	if (child >= CAIRN_NONE)
		return cairn_error_new(CAIRN_ERROR_DATA, "more than 4 billion distinct stacks");
	CAIRN_TRY(cairn_vec_reserve(&stacks->nodes, child + 1));
	if (child != parent + 1)
		CAIRN_TRY(cairn_map_put(&stacks->other_children, cairn_pair(parent, key), (uint32_t)child));
	stacks->nodes.items[stacks->nodes.count++] = (struct cairn_stack_node){ parent, key };
	return NULL;
}

struct cairn_error *cairn_stacks_keys(const struct cairn_stacks *stacks, uint32_t stack, cairn_ids *keys)
{
	keys->count = 0;
	for (; stack != CAIRN_ROOT; stack = stacks->nodes.items[stack].parent)
		CAIRN_TRY(cairn_vec_push(keys, stacks->nodes.items[stack].key));
	return NULL;
}
