/*
 * A pprof file split into its outer fields, which may come in any order. Each is unpacked when it is needed:
 * all samples at once would take ten times the file's size.
 */
#pragma once

#include "base/cursor.h"
#include "formats/pprof/fields.h"
#include "formats/reader.h"

struct cairn_pprof_part {
	uint32_t offset, size;
};

struct cairn_pprof_file {
	cairn_bytes bytes;
	CAIRN_VEC(struct cairn_pprof_part) parts[CAIRN_PPROF_FIELD_COUNT]; // the content of each message or string
	uint64_t numbers[CAIRN_PPROF_FIELD_COUNT]; // the last value of each numeric field
	struct cairn_strings texts;
	CAIRN_VEC(const char *) strings; // the file's table
	bool cut; // so what a part refers to may be missing
};

bool cairn_pprof_detect(const uint8_t *head, size_t size);

/** Fill a zeroed @file. */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_file_read(struct cairn_pprof_file *file, struct cairn_source *source);

void cairn_pprof_file_clear(struct cairn_pprof_file *file);

/** Set the pointer at @out to the message in @part, which is of @type. */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_unpack(const struct cairn_pprof_file *file,
						      const struct cairn_pprof_part *part,
						      const ProtobufCMessageDescriptor *type, void *out);

static inline void cairn_pprof_auto_free(void *pointer)
{
	ProtobufCMessage *message;
	memcpy(&message, pointer, sizeof(message));
	protobuf_c_message_free_unpacked(message, NULL);
}

/** Put before a pointer to an unpacked message to free it at the end of its scope. */
#define CAIRN_PPROF_AUTO __attribute__((cleanup(cairn_pprof_auto_free)))

/** Say that @part refers to a @kind of thing that is not there; in a cut file that is no error, and gives NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_missing(const struct cairn_pprof_file *file,
						       const struct cairn_pprof_part *part, const char *kind,
						       uint64_t id);

/** The string at @index, for @part; empty if a cut file lacks it. */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_text(const struct cairn_pprof_file *file,
						    const struct cairn_pprof_part *part, uint64_t index,
						    const char **text);

/** From pprof's ids to ours. Nearly every writer counts 1, 2, 3, and those ids need no hashing. */
struct cairn_pprof_ids {
	cairn_ids dense;
	struct cairn_map sparse;
};

static inline uint32_t cairn_pprof_ids_get(const struct cairn_pprof_ids *ids, uint64_t id)
{
	return id - 1 < ids->dense.count ? ids->dense.items[id - 1] : cairn_map_get(&ids->sparse, id);
}

/** Refuses an @id that @ids has already, naming @part. */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_ids_put(struct cairn_pprof_ids *ids, const struct cairn_pprof_part *part,
						       uint64_t id, uint32_t value);

void cairn_pprof_ids_clear(struct cairn_pprof_ids *ids);
