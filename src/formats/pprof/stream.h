/* The outer fields of a pprof file on their way through gzip, and its string table. */
#pragma once

#include <stdio.h>
#include <zlib.h>

#include "formats/pprof/fields.h"

/** Set `file` and zero the rest. */
struct cairn_pprof_stream {
	FILE *file;
	cairn_bytes plain; // not yet compressed
	z_stream gzip;
	bool gzip_is_open;
	struct cairn_strings strings;
};

/** Set *@index to that of @text in the string table, writing it if it is new. The first must be the empty one. */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_put_string(struct cairn_pprof_stream *stream, const char *text,
							  int64_t *index);

CAIRN_MUST_USE struct cairn_error *cairn_pprof_put_message(struct cairn_pprof_stream *stream,
							   enum cairn_pprof_field field,
							   const ProtobufCMessage *message);

/** Writes nothing for 0, which a reader assumes. */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_put_number(struct cairn_pprof_stream *stream,
							  enum cairn_pprof_field field, uint64_t value);

CAIRN_MUST_USE struct cairn_error *cairn_pprof_stream_finish(struct cairn_pprof_stream *stream);

void cairn_pprof_stream_clear(struct cairn_pprof_stream *stream);
