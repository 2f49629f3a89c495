/* The life of a profile, and errors. */
#include "api/handles.h"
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

/* Takes *@model if it succeeds. */
static struct cairn_error *adopt(struct cairn_profile **model, bool is_built, struct cairn **out)
{
	struct cairn *profile;
	CAIRN_TRY_ALLOC(profile, 1);
	profile->model = CAIRN_MOVE(*model);
	profile->is_built = is_built;
	*out = profile;
	return NULL;
}

/* A mistyped place would otherwise only show as missing names. */
static struct cairn_error *check_place(const char *option, const char *path)
{
	return path && access(path, F_OK) < 0 ? cairn_error_errno(CAIRN_ERROR_NO_INPUT, "%s %s", option, path) : NULL;
}

struct cairn_error *cairn_open(const char *path, const char *const *options, struct cairn **out)
{
	CAIRN_SCOPED(cairn_api_options) parsed = { 0 };
	CAIRN_TRY(cairn_api_options_init(&parsed, CAIRN_API_OPEN, options));
	CAIRN_TRY(check_place("--sysroot", parsed.sysroot));
	CAIRN_TRY(check_place("--kallsyms", parsed.kallsyms));
	CAIRN_VEC_EACH(directory, &parsed.debug_dirs)
		CAIRN_TRY(check_place("--debug-dir", *directory));
	struct cairn_load_options load = {
		.detail = parsed.no_lines ? CAIRN_DETAIL_FUNCTION : CAIRN_DETAIL_ADDRESS,
		.search = {
			.sysroot = parsed.sysroot,
			.debug_dirs = parsed.debug_dirs.items,
			.debug_dir_count = parsed.debug_dirs.count,
			.kallsyms = parsed.kallsyms,
		},
	};
	CAIRN_AUTO(cairn_profile) model = NULL;
	CAIRN_TRY(cairn_load(&path, 1, &load, &model));
	return adopt(&model, false, out);
}

struct cairn_error *cairn_create(const char *event, const char *unit, struct cairn **out)
{
	if (!event || !*event || !unit || !*unit)
		return cairn_error_new(CAIRN_ERROR_USAGE, "a profile needs the name and the unit of its event");
	CAIRN_AUTO(cairn_profile) model = NULL;
	uint16_t id;
	CAIRN_TRY(cairn_profile_new(&model));
	CAIRN_TRY(cairn_profile_event(model, event, unit, CAIRN_EVENT_HAS_COUNTS, &id));
	return adopt(&model, true, out);
}

void cairn_destroy(struct cairn *profile)
{
	if (!profile)
		return;
	cairn_profile_free(profile->model);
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
