/* The life of a profile, and errors. */
#include "api/handles.h"
#include "base/place.h"
#include "formats/load.h"

const char *cairn_version(void)
{
	return CAIRN_VERSION;
}

const char *cairn_error_message(const struct cairn_error *error)
{
	return error->message;
}

int cairn_error_status(const struct cairn_error *error)
{
	return error->kind;
}

void cairn_error_destroy(struct cairn_error *error)
{
	cairn_error_free(error);
}

static struct cairn_error *load(struct cairn *profile, const char *path, const char *const *words)
{
	struct cairn_api_options *options = &profile->options;
	CAIRN_TRY(cairn_api_options_init(options, CAIRN_API_OPEN, words));
	CAIRN_TRY(cairn_check_place("--sysroot", options->sysroot, true));
	CAIRN_TRY(cairn_check_place("--kallsyms", options->kallsyms, false));
	CAIRN_VEC_EACH(directory, &options->debug_dirs)
		CAIRN_TRY(cairn_check_place("--debug-dir", *directory, true));
	struct cairn_load_options loading = {
		.detail = options->no_lines ? CAIRN_DETAIL_FUNCTION : CAIRN_DETAIL_ADDRESS,
		.search = cairn_api_search(options),
	};
	return cairn_load(&path, 1, &loading, &profile->model);
}

static struct cairn_error *start_empty(struct cairn *profile, const char *event, const char *unit)
{
	if (!event || !*event || !unit || !*unit)
		return cairn_error_new(CAIRN_ERROR_USAGE, "a profile needs the name and the unit of its event");
	uint16_t id;
	profile->is_built = true;
	CAIRN_TRY(cairn_profile_new(&profile->model));
	return cairn_profile_event(profile->model, event, unit, CAIRN_EVENT_HAS_COUNTS, &id);
}

static struct cairn_error *hand_over(struct cairn_error *err, struct cairn *profile, struct cairn **out)
{
	if (err)
		cairn_destroy(profile);
	else
		*out = profile;
	return err;
}

struct cairn_error *cairn_open(const char *path, const char *const *options, struct cairn **out)
{
	struct cairn *profile;
	CAIRN_TRY_ALLOC(profile, 1);
	return hand_over(load(profile, path, options), profile, out);
}

struct cairn_error *cairn_create(const char *event, const char *unit, struct cairn **out)
{
	struct cairn *profile;
	CAIRN_TRY_ALLOC(profile, 1);
	return hand_over(start_empty(profile, event, unit), profile, out);
}

void cairn_destroy(struct cairn *profile)
{
	if (!profile)
		return;
	cairn_profile_free(profile->model);
	cairn_api_options_clear(&profile->options);
	cairn_map_clear(&profile->location_of_key);
	cairn_map_clear(&profile->location_of_name);
	cairn_map_clear(&profile->sample_of_stack);
	cairn_vec_clear(&profile->key_of_function);
	free(profile);
}

const char *cairn_event_name(const struct cairn *profile, size_t index)
{
	const struct cairn_profile *model = profile->model;
	return index < model->events.count ? cairn_profile_text(model, model->events.items[index].name) : NULL;
}
