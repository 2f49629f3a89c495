#include "views/comparison.h"

struct cairn_error *cairn_comparison_union(const struct cairn_comparison *comparison, struct cairn_selection *both)
{
	const struct cairn_selection *before = comparison->before, *after = comparison->after;
	*both = (struct cairn_selection){
		.profile = after->profile,
		.display = after->display,
		.event = after->event,
		.rows = before->rows + after->rows,
		.total = after->total,
		.magnitude = before->magnitude + after->magnitude,
	};
	cairn_cost_add(&both->total, before->total);
	CAIRN_TRY_ALLOC(both->keep, both->profile->samples.count);
	for (size_t i = 0; i < both->profile->samples.count; i++)
		both->keep[i] = before->keep[i] || after->keep[i];
	return NULL;
}
