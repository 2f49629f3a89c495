#include "formats/pprof/file.h"

#include <inttypes.h>

#include "base/bounds.h"

#define READ_SIZE ((size_t)256 << 10)

struct field {
	uint64_t number, value;
	unsigned wire_type;
	struct cairn_pprof_part part; // where the value is
};

static bool holds_bytes(uint64_t number)
{
	return number <= CAIRN_PPROF_STRING || number == CAIRN_PPROF_PERIOD_TYPE;
}

/* Step over one field. Returns false if no profile has such a field; running out of bytes shows in the cursor. */
static bool next_field(struct cairn_cursor *cur, struct field *field)
{
	uint64_t tag = cairn_cursor_varint(cur);
	*field = (struct field){ .number = tag >> 3, .wire_type = tag & 7, .part.offset = cur->offset };
	if (cur->overrun)
		return !cairn_cursor_left(cur);
	bool known = field->number < CAIRN_PPROF_FIELD_COUNT, valid = !known;
	switch (field->wire_type) {
	case PROTOBUF_C_WIRE_TYPE_VARINT:
		field->value = cairn_cursor_varint(cur);
		valid |= !holds_bytes(field->number);
		break;
	case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
		field->value = cairn_cursor_varint(cur);
		field->part.offset = cur->offset;
		cairn_cursor_take(cur, field->value);
		valid |= holds_bytes(field->number) || field->number == CAIRN_PPROF_COMMENT;
		break;
	case PROTOBUF_C_WIRE_TYPE_64BIT:
		cairn_cursor_u64(cur);
		break;
	case PROTOBUF_C_WIRE_TYPE_32BIT:
		cairn_cursor_u32(cur);
		break;
	default:
		return false;
	}
	field->part.size = cur->offset - field->part.offset;
	return valid && field->number;
}

/* Text can pass for a run of fields, but never has the control characters that tag their members. */
bool cairn_pprof_detect(const uint8_t *head, size_t size)
{
	bool has_tags = false, after_empty_string = false;
	for (struct cairn_cursor cur = { .data = head, .size = size }; cairn_cursor_left(&cur);) {
		struct field field;
		if (!next_field(&cur, &field) || cur.overrun)
			break;
		if (field.number == CAIRN_PPROF_STRING) { // the first is empty, and they may be all that we see
			has_tags |= after_empty_string;
			after_empty_string = !field.part.size;
			continue;
		}
		if (!holds_bytes(field.number))
			continue;
		const uint8_t *content = head + field.part.offset;
		has_tags |= field.part.size && (*content == 1 << 3 || (field.number == CAIRN_PPROF_SAMPLE &&
								       memchr(content, 2 << 3 | 2, field.part.size)));
	}
	return has_tags;
}

static struct cairn_error *read_strings(struct cairn_pprof_file *file)
{
	CAIRN_VEC_EACH(part, &file->parts[CAIRN_PPROF_STRING]) {
		uint32_t id;
		const char *text = (const char *)file->bytes.items + part->offset;
		struct cairn_error *err = cairn_strings_intern(&file->texts, text, part->size, &id);
		CAIRN_TRY(cairn_error_wrap(err, "byte %" PRIu32, part->offset));
		CAIRN_TRY(cairn_vec_push(&file->strings, file->texts.texts.items[id]));
	}
	return NULL;
}

/* Note the whole fields from *@offset on, and move it past them. */
static struct cairn_error *index_fields(struct cairn_pprof_file *file, size_t *offset)
{
	struct cairn_cursor cur = { .data = file->bytes.items, .size = file->bytes.count, .offset = *offset };
	for (; cairn_cursor_left(&cur); *offset = cur.offset) {
		struct field field;
		if (!next_field(&cur, &field))
			return cairn_error_at(*offset,
					      "damaged: no pprof profile has a field %" PRIu64 " of wire type %u",
					      field.number, field.wire_type);
		if (field.wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED && field.value > CAIRN_MAX_RECORD)
			return cairn_error_at(*offset, "a field is over the limit of %zu MiB", CAIRN_MAX_RECORD >> 20);
		if (cur.overrun)
			break;
		if (field.number >= CAIRN_PPROF_FIELD_COUNT)
			continue;
		file->numbers[field.number] = field.value;
		CAIRN_TRY(cairn_vec_push(&file->parts[field.number], field.part));
	}
	return NULL;
}

/* Fields are checked as they come, so that gigabytes of compressed rubbish are refused before they are unpacked. */
struct cairn_error *cairn_pprof_file_read(struct cairn_pprof_file *file, struct cairn_source *source)
{
	cairn_bytes *bytes = &file->bytes;
	size_t indexed = 0;
	for (size_t size = 1; size;) {
		if (bytes->count > CAIRN_MAX_UNPACKED - READ_SIZE)
			return cairn_error_at(bytes->count, "the content is over the limit of 2 GiB");
		CAIRN_TRY(cairn_vec_reserve(bytes, bytes->count + READ_SIZE));
		CAIRN_TRY(cairn_source_read(source, bytes->items + bytes->count, READ_SIZE, &size));
		bytes->count += size;
		CAIRN_TRY(index_fields(file, &indexed));
	}
	file->cut = indexed < bytes->count || cairn_source_was_cut(source) || !file->parts[CAIRN_PPROF_STRING].count;
	return read_strings(file);
}

void cairn_pprof_file_clear(struct cairn_pprof_file *file)
{
	cairn_vec_clear(&file->bytes);
	for (size_t i = 0; i < CAIRN_PPROF_FIELD_COUNT; i++)
		cairn_vec_clear(&file->parts[i]);
	cairn_strings_clear(&file->texts);
	cairn_vec_clear(&file->strings);
}

struct cairn_error *cairn_pprof_unpack(const struct cairn_pprof_file *file, const struct cairn_pprof_part *part,
				       const ProtobufCMessageDescriptor *type, void *out)
{
	errno = 0;
	ProtobufCMessage *message = protobuf_c_message_unpack(type, NULL, part->size, file->bytes.items + part->offset);
	memcpy(out, &message, sizeof(message));
	if (!message && errno == ENOMEM)
		return cairn_error_no_memory();
	return message ? NULL : cairn_error_at(part->offset, "a damaged %s message", type->short_name);
}

struct cairn_error *cairn_pprof_missing(const struct cairn_pprof_file *file, const struct cairn_pprof_part *part,
					const char *kind, uint64_t id)
{
	if (file->cut)
		return NULL;
	return cairn_error_at(part->offset, "there is no %s %" PRIu64 ": the file is damaged or cut short", kind, id);
}

struct cairn_error *cairn_pprof_text(const struct cairn_pprof_file *file, const struct cairn_pprof_part *part,
				     uint64_t index, const char **text)
{
	*text = index && index < file->strings.count ? file->strings.items[index] : "";
	return index < file->strings.count ? NULL : cairn_pprof_missing(file, part, "string", index);
}

struct cairn_error *cairn_pprof_ids_put(struct cairn_pprof_ids *ids, const struct cairn_pprof_part *part, uint64_t id,
					uint32_t value)
{
	if (cairn_pprof_ids_get(ids, id) != CAIRN_NONE)
		return cairn_error_at(part->offset, "id %" PRIu64 " is defined twice", id);
	return id - 1 == ids->dense.count ? cairn_vec_push(&ids->dense, value) : cairn_map_put(&ids->sparse, id, value);
}

void cairn_pprof_ids_clear(struct cairn_pprof_ids *ids)
{
	cairn_vec_clear(&ids->dense);
	cairn_map_clear(&ids->sparse);
}
