/*
 * From lists of locations to stacks and samples. Each step down the stack table waits for the one before, which makes
 * this a large part of a load, so it can be left to another thread. The result is the same.
 */
#pragma once

#include "profile/profile.h"

struct cairn_stacker;

/** What a thread keeps so that its next stack can start from its previous one. A zeroed trail has none. */
struct cairn_trail {
	uint64_t ticket;
};

/** With @in_background, the profile's stacks and samples must be left alone until cairn_stacker_finish(). */
CAIRN_MUST_USE struct cairn_error *cairn_stacker_new(struct cairn_profile *profile, bool in_background,
						     struct cairn_stacker **out);

/** Accepts NULL. */
void cairn_stacker_free(struct cairn_stacker *stacker);

/** Whether the trail's previous stack is still remembered. */
bool cairn_stacker_remembers(const struct cairn_stacker *stacker, struct cairn_trail trail);

/** Make *@room for up to @count locations of the next sample, outermost first. */
CAIRN_MUST_USE struct cairn_error *cairn_stacker_room(struct cairn_stacker *stacker, size_t count, uint32_t **room);

/** Add @sample. Its stack is the @kept outermost locations of the trail's previous one, then @count from the room. */
CAIRN_MUST_USE struct cairn_error *cairn_stacker_add(struct cairn_stacker *stacker, struct cairn_trail *trail,
						     uint32_t kept, size_t count, const struct cairn_sample *sample);

/** While @held, the rooms pile up in the list that is returned, where their locations may still be changed. */
cairn_ids *cairn_stacker_hold(struct cairn_stacker *stacker, bool held);

/** Put all samples in the profile. Later ones go there at once. */
CAIRN_MUST_USE struct cairn_error *cairn_stacker_finish(struct cairn_stacker *stacker);
