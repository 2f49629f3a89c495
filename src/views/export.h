/* Writing profiles for other tools. A format is one file and one row in export.c. */
#pragma once

#include <stdio.h>

#include "analysis/filter.h"
#include "analysis/source_file.h"
#include "symbols/naming.h"

/** Options of particular formats. A zeroed value gives the defaults. */
struct cairn_export_options {
	bool samples; // folded: counts instead of weights
	bool source; // html: include the hot source lines
	bool wide_cells; // gprof: 64 bits instead of 16
	const char *map; // gprof: where to list the files; "-" is standard output
};

struct cairn_export {
	/** Gives the profile, a keep-flag for each sample, the event and the display. */
	const struct cairn_selection *selection;
	const struct cairn_export_options *options;
	uint32_t main_event; // the one to show first where there are several
	FILE *out; // NULL for a format that writes a directory; its errors are checked by the caller
	const char *directory; // for such a format; it may not exist yet
	const struct cairn_search *search; // where binaries are; NULL for the usual places
	cairn_texts source_maps; // see struct cairn_places
	struct cairn_strings *notes, *warnings; // for cairn_remark(); may be NULL
};

struct cairn_exporter {
	const char *name;
	const char *extensions[4]; // endings of output names that imply it: ".folded"
	enum cairn_detail detail;
	bool all_events; // the selection is of CAIRN_ALL_EVENTS
	bool keeps_idle; // a copy of the profile rather than a view of it, so idle threads stay
	bool is_binary; // refused on a terminal
	bool to_directory;
	struct cairn_error *(*write)(const struct cairn_export *export);
};

/** Ends with NULL. */
extern const struct cairn_exporter *const cairn_exporters[];

/** Add the names of all formats, with commas between. */
void cairn_add_exporter_names(struct cairn_text *text);

/** The format called @name, or if that is NULL the one that @path implies. A usage error if none can go there. */
CAIRN_MUST_USE struct cairn_error *cairn_find_exporter(const char *name, const char *path,
						       const struct cairn_exporter **out);
