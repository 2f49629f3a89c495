/* Finding events by the names that a user gives. */
#include "analysis/filter.h"

#define MAX_EVENTS_LISTED 20

static const char *event_name(const struct cairn_profile *profile, uint32_t event)
{
	return cairn_profile_text(profile, profile->events.items[event].name);
}

static struct cairn_error *add_once(cairn_ids *events, uint32_t event)
{
	CAIRN_VEC_EACH(known, events)
		if (*known == event)
			return NULL;
	return cairn_vec_push(events, event);
}

/* Names such as cpu/event=0x3c,umask=0/ hold commas, so the longest that starts the list wins. 0 if none does. */
static size_t longest_name(const struct cairn_profile *profile, const char *list)
{
	size_t longest = 0;
	for (uint32_t event = 0; event < profile->events.count; event++) {
		size_t length = strlen(event_name(profile, event));
		if (cairn_starts_with(list, event_name(profile, event)) && (!list[length] || list[length] == ','))
			longest = CAIRN_MAX(longest, length);
	}
	return longest;
}

static struct cairn_error *unknown_event(const struct cairn_profile *profile, const char *name, size_t length)
{
	CAIRN_SCOPED(cairn_text) known = { 0 };
	for (uint32_t event = 0; event < profile->events.count && event < MAX_EVENTS_LISTED; event++)
		cairn_text_printf(&known, "%s%s", event ? ", " : "", event_name(profile, event));
	if (profile->events.count > MAX_EVENTS_LISTED)
		cairn_text_printf(&known, " and more, which `cairn info` lists");
	return cairn_error_new(CAIRN_ERROR_USAGE, "no event is named '%.*s': the profile has %s", (int)length, name,
			       profile->events.count ? cairn_text_get(&known) : "none");
}

static struct cairn_error *add_listed(const struct cairn_profile *profile, const char *list, cairn_ids *events)
{
	do {
		size_t exact = longest_name(profile, list), length = exact ? exact : strcspn(list, ",");
		bool found = false;
		for (uint32_t event = 0; event < profile->events.count; event++) {
			const char *name = event_name(profile, event);
			if (strncmp(name, list, length) != 0 ||
			    (name[length] && (exact || !strchr(":/", name[length]))))
				continue;
			found = true;
			CAIRN_TRY(add_once(events, event));
		}
		if (!found)
			return unknown_event(profile, list, length);
		list += length;
	} while (*list++);
	return NULL;
}

struct cairn_error *cairn_filter_events(const struct cairn_filter *filter, const struct cairn_profile *profile,
					bool all, cairn_ids *events)
{
	events->count = 0;
	CAIRN_VEC_EACH(list, &filter->events)
		CAIRN_TRY(add_listed(profile, *list, events));
	if (events->count || !profile->events.count)
		return NULL;
	if (!all)
		return cairn_vec_push(events, cairn_profile_main_event(profile));
	for (uint32_t event = 0; event < profile->events.count; event++)
		CAIRN_TRY(cairn_vec_push(events, event));
	return NULL;
}
