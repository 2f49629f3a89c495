#include "views/export.h"

extern const struct cairn_exporter cairn_callgrind_exporter;
extern const struct cairn_exporter cairn_folded_exporter;
extern const struct cairn_exporter cairn_gprof_exporter;
extern const struct cairn_exporter cairn_html_exporter;
extern const struct cairn_exporter cairn_native_exporter;
extern const struct cairn_exporter cairn_pprof_exporter;
extern const struct cairn_exporter cairn_svg_exporter;

// clang-format off
const struct cairn_exporter *const cairn_exporters[] = {
	&cairn_folded_exporter,
	&cairn_callgrind_exporter,
	&cairn_gprof_exporter,
	&cairn_pprof_exporter,
	&cairn_html_exporter,
	&cairn_svg_exporter,
	&cairn_native_exporter,
	NULL,
};
// clang-format on

static bool is_implied(const struct cairn_exporter *exporter, const char *path)
{
	for (size_t i = 0; path && i < CAIRN_COUNT(exporter->extensions); i++)
		if (exporter->extensions[i] && cairn_ends_with(path, exporter->extensions[i]))
			return true;
	return false;
}

void cairn_add_exporter_names(struct cairn_text *text)
{
	for (const struct cairn_exporter *const *exporter = cairn_exporters; *exporter; exporter++)
		cairn_text_printf(text, "%s%s", exporter == cairn_exporters ? "" : ", ", (*exporter)->name);
}

struct cairn_error *cairn_find_exporter(const char *name, const char *path, const struct cairn_exporter **out)
{
	for (const struct cairn_exporter *const *exporter = cairn_exporters; *exporter; exporter++) {
		*out = *exporter;
		if (name ? strcmp(name, (*exporter)->name) != 0 : !is_implied(*exporter, path))
			continue;
		if ((*exporter)->to_directory && path && strcmp(path, "-") == 0)
			return cairn_error_new(
				CAIRN_ERROR_USAGE,
				"%s is several files, so it cannot go to standard output: name a directory",
				(*exporter)->name);
		return NULL;
	}
	CAIRN_SCOPED(cairn_text) names = { 0 };
	cairn_add_exporter_names(&names);
	if (name)
		return cairn_error_new(CAIRN_ERROR_USAGE, "no format is named '%s': there are %s", name,
				       cairn_text_get(&names));
	return cairn_error_new(CAIRN_ERROR_USAGE, "choose a format with --format (%s), or by the extension of -o",
			       cairn_text_get(&names));
}
