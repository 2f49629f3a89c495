#include "base/vec.h"

struct cairn_error *cairn_vec_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t size)
{
	size_t doubled = CAIRN_MAX(*capacity * 2, 8);
	size_t grown = CAIRN_MAX(doubled, wanted);
	void *items;
	memcpy(&items, items_pointer, sizeof(items));
	items = reallocarray(items, grown, size);
	if (!items)
		return cairn_error_no_memory();
	cairn_prefer_huge_pages(items, grown * size);
	memcpy(items_pointer, &items, sizeof(items));
	*capacity = grown;
	return NULL;
}
