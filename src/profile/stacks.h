/* The stack table: a prefix tree in a flat array. A stack is the id of its innermost node. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

/** The empty stack, and the ancestor of all others. */
#define CAIRN_ROOT 0

struct cairn_stack_node {
	uint32_t parent; // lower than the node's own id; CAIRN_NONE at the root
	uint32_t key; // a location in a profile's table; CAIRN_NONE at the root
};

/*
 * Most nodes have one child, made right after them. That child is found at the next id,
 * and only the other children are hashed.
 */
struct cairn_stacks {
	CAIRN_VEC(struct cairn_stack_node) nodes;
	struct cairn_map other_children; // (parent, key) to node
};

/** Leave @stacks, zeroed or in use, holding only the root. */
CAIRN_MUST_USE struct cairn_error *cairn_stacks_reset(struct cairn_stacks *stacks);

void cairn_stacks_clear(struct cairn_stacks *stacks);

/** The child of @parent with @key, or CAIRN_NONE. */
static inline uint32_t cairn_stacks_find(const struct cairn_stacks *stacks, uint32_t parent, uint32_t key)
{
	if (parent + 1 == stacks->nodes.count)
		return CAIRN_NONE;
	const struct cairn_stack_node *next = &stacks->nodes.items[parent + 1];
	if (next->key == key && next->parent == parent)
		return parent + 1;
	return cairn_map_get(&stacks->other_children, cairn_pair(parent, key));
}

/** Add a child that cairn_stacks_find() did not find. */
CAIRN_MUST_USE struct cairn_error *cairn_stacks_add(struct cairn_stacks *stacks, uint32_t parent, uint32_t key);

/** Move *@stack one frame inwards, to its child with @key, which is added if it is new. */
static inline CAIRN_MUST_USE struct cairn_error *cairn_stacks_push(struct cairn_stacks *stacks, uint32_t *stack,
								   uint32_t key)
{
	uint32_t child = cairn_stacks_find(stacks, *stack, key);
	if (child == CAIRN_NONE) {
		child = (uint32_t)stacks->nodes.count;
		CAIRN_TRY(cairn_stacks_add(stacks, *stack, key));
	}
	*stack = child;
	return NULL;
}

/** Replace the content of @keys with those of @stack, innermost first. */
CAIRN_MUST_USE struct cairn_error *cairn_stacks_keys(const struct cairn_stacks *stacks, uint32_t stack,
						     cairn_ids *keys);
