/* The web page. All that comes from the profile is deflated and in base64, so no name can be read as markup. */
#include <libdeflate.h>

#include "views/export.h"
#include "views/html_data.h"

#define COMPRESSION_LEVEL 7

static struct cairn_error *add_header(cairn_bytes *bytes, const struct cairn_html *html,
				      const struct cairn_html_clock *clock)
{
	CAIRN_AUTO_FREE char *json = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&json, &size);
	if (!memory)
		return cairn_error_no_memory();
	struct cairn_error *err = cairn_html_write_header(memory, html, clock);
	bool failed = ferror(memory);
	failed |= fclose(memory) != 0 || !json;
	if (err)
		return err;
	return failed ? cairn_error_no_memory() : cairn_vec_append(bytes, json, size);
}

static struct cairn_error *deflate_bytes(const cairn_bytes *bytes, cairn_bytes *packed)
{
	CAIRN_TRY(cairn_vec_reserve(packed, libdeflate_zlib_compress_bound(NULL, bytes->count)));
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
	if (!compressor)
		return cairn_error_no_memory();
	packed->count =
		libdeflate_zlib_compress(compressor, bytes->items, bytes->count, packed->items, packed->capacity);
	libdeflate_free_compressor(compressor);
	return NULL;
}

/* Without padding, which browsers do not need. */
static void write_base64(FILE *out, const cairn_bytes *bytes)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint32_t pending = 0, bits = 0;
	CAIRN_VEC_EACH(byte, bytes) {
		pending = pending << 8 | *byte;
		for (bits += 8; bits >= 6; bits -= 6)
			putc_unlocked(digits[pending >> (bits - 6) & 63], out);
	}
	if (bits)
		fputc(digits[pending << (6 - bits) & 63], out);
}

static struct cairn_error *write_page(FILE *out, const struct cairn_html *html)
{
	CAIRN_AUTO_VEC cairn_bytes bytes = { 0 };
	CAIRN_AUTO_VEC cairn_bytes packed = { 0 };
	struct cairn_html_clock clock;
	CAIRN_TRY(cairn_html_add_samples(&bytes, html, &clock));
	CAIRN_TRY(add_header(&bytes, html, &clock));
	CAIRN_TRY(deflate_bytes(&bytes, &packed));
	fputs((const char *)cairn_html_head, out);
	write_base64(out, &packed);
	fputs((const char *)cairn_html_tail, out);
	return NULL;
}

struct cairn_error *cairn_write_diff_html(FILE *out, const struct cairn_diff *diff, const cairn_texts *remarks)
{
	CAIRN_SCOPED(cairn_comparison) comparison = { 0 };
	CAIRN_TRY(cairn_comparison_init(&comparison, diff, remarks));
	return write_page(out, &(struct cairn_html){ .selection = &comparison.selection, .comparison = &comparison });
}

static struct cairn_error *write_html(const struct cairn_export *export)
{
	struct cairn_html html = { .selection = export->selection, .main_event = export->main_event };
	struct cairn_places places = { .source_maps = export->source_maps };
	if (export->search)
		places.search = *export->search;
	if (export->options->source)
		html.source = &places;
	return write_page(export->out, &html);
}

const struct cairn_exporter cairn_html_exporter = {
	.name = "html",
	.extensions = { ".html", ".htm" },
	.all_events = true,
	.write = write_html,
};
