#include "symbols/naming.h"

#include "base/bounds.h"
#include "symbols/demangle.h"

struct cairn_error *cairn_naming_string(const struct cairn_naming *naming, struct cairn_span text, uint32_t *id)
{
	return cairn_strings_intern(&naming->profile->strings, text.text, CAIRN_MIN(text.length, CAIRN_MAX_NAME), id);
}

struct cairn_error *cairn_naming_frame(const struct cairn_naming *naming, struct cairn_span symbol, uint64_t start,
				       uint64_t end, uint32_t *frame)
{
	struct cairn_function function = { .start = start, .end = end, .image = naming->image };
	uint32_t id;
	CAIRN_TRY(cairn_naming_string(naming, symbol, &function.symbol));
	CAIRN_TRY(cairn_add_function(naming->profile, &function, &id));
	return cairn_profile_plain_frame(naming->profile, id, frame);
}

struct cairn_error *cairn_naming_problem(const struct cairn_naming *naming, enum cairn_image_problem problem,
					 const char *remedy)
{
	struct cairn_image *image = &naming->profile->images.items[naming->image];
	image->problem = problem;
	return cairn_profile_string(naming->profile, remedy, &image->remedy);
}
