/* What the files that turn hwpmc records into a profile share. */
#pragma once

#include "formats/hwpmc/log.h"
#include "formats/reader.h"
#include "ingest/ingest.h"
#include "symbols/freebsd.h"

/** The counters, one on each CPU, that make one event. Identified by the fields before `profile_event`. */
struct cairn_hwpmc_kind {
	uint64_t rate;
	uint32_t event;
	uint32_t is_table_event;
	uint32_t twin; // how many equal counters its CPU already had; they differ in ways that are not logged
	uint32_t profile_event; // or CAIRN_NONE until it is needed
	uint32_t name; // in `event_names`
	uint32_t reserved;
};

struct cairn_hwpmc_counter {
	uint32_t kind;
	bool has_user_chains;
};

/** A file that the log names, with what its ELF headers say if it was found. */
struct cairn_hwpmc_file {
	struct cairn_ingest_image *image;
	bool found;
	struct cairn_freebsd_layout layout;
};

struct cairn_hwpmc_state {
	const struct cairn_hwpmc_log *log;
	const struct cairn_load_options *options;
	struct cairn_profile *profile;
	struct cairn_ingest *ingest;
	uint64_t time; // of the current record, on the profile's clock
	bool has_times; // that clock counts nanoseconds

	/* counters.c */
	CAIRN_TABLE(struct cairn_hwpmc_kind) kinds;
	CAIRN_VEC(struct cairn_hwpmc_counter) counters;
	struct cairn_map counter_index; // by id
	struct cairn_map twins; // by first kind and CPU: how many there are
	struct cairn_strings event_names; // before --event-name
	struct cairn_map name_uses; // by a name's id

	/* mappings.c */
	CAIRN_VEC(struct cairn_hwpmc_file) files;
	struct cairn_map file_index; // by the address of its image
	bool has_kernel;
	uint32_t execs_found, execs_missing;

	/* samples.c */
	cairn_words chain;
	size_t deepest;
	uint32_t epoch; // of the profile, in which the next fields hold
	size_t images_seen;
	struct cairn_map ibs_attributes;
	bool warned_of_depth;
};

/* counters.c */

CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_allocate(struct cairn_hwpmc_state *state,
							const struct cairn_hwpmc_record *record);
/** The counter of a sample, whose kind then has its profile event. Lasts until the next counter is added. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_counter(struct cairn_hwpmc_state *state, uint32_t id,
						       const struct cairn_hwpmc_counter **counter);
/** Warn of names in the options that no event took. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_check_event_names(struct cairn_hwpmc_state *state);

/* mappings.c */

CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_map_in(struct cairn_hwpmc_state *state,
						      const struct cairn_hwpmc_record *record);
/** Map the program and its run-time linker, which get no records of their own. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_map_program(struct cairn_hwpmc_state *state,
							   const struct cairn_hwpmc_record *exec);
/** Say what follows from the absence of @image, a sampled row of the profile. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_explain_image(struct cairn_hwpmc_state *state, uint32_t image);

/* samples.c */

CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_sample(struct cairn_hwpmc_state *state,
						      const struct cairn_hwpmc_record *record);
