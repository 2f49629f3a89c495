/* From a profile's ids to rows of frames, stacks and contexts. decode.h goes the other way. */
#pragma once

#include "fleet/dictionary.h"

struct fleet_dictionaries {
	struct fleet_dictionary frames, stacks, contexts;
};

/** What samples share apart from their stack. */
struct fleet_context {
	uint32_t event, thread, attributes;
};

/** Set the first two fields and zero the rest. */
struct fleet_encoder {
	const struct cairn_profile *profile;
	struct fleet_dictionaries *dictionaries;
	cairn_words frame_ids, stack_ids, context_ids; // by location, stack and context; 0 until known
	CAIRN_TABLE(struct fleet_context) contexts;
	cairn_ids path, chain;
	struct cairn_text row;
};

/** Give the ids of the stack and context of @sample, adding their rows to the dictionaries. */
CAIRN_MUST_USE struct cairn_error *fleet_encode(struct fleet_encoder *encoder, const struct cairn_sample *sample,
						uint64_t *stack, uint64_t *context);

void fleet_encoder_clear(struct fleet_encoder *encoder);
