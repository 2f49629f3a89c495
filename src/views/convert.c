/* The formats that cairn both reads and writes whole: its own, and pprof's. */
#include "analysis/extract.h"
#include "formats/native/writer.h"
#include "formats/pprof/pprof.h"
#include "views/export.h"

static struct cairn_error *convert(const struct cairn_export *export,
				   struct cairn_error *(*write)(const struct cairn_profile *profile, FILE *file))
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cairn_extract(export->selection, &profile));
	profile->main_event = export->main_event;
	return write(profile, export->out);
}

static struct cairn_error *write_native(const struct cairn_export *export)
{
	return convert(export, cairn_native_write);
}

static struct cairn_error *write_pprof(const struct cairn_export *export)
{
	return convert(export, cairn_pprof_write);
}

const struct cairn_exporter cairn_native_exporter = {
	.name = "cairn",
	.extensions = { ".cairn" },
	.detail = CAIRN_DETAIL_ADDRESS,
	.all_events = true,
	.keeps_idle = true,
	.is_binary = true,
	.write = write_native,
};

const struct cairn_exporter cairn_pprof_exporter = {
	.name = "pprof",
	.extensions = { ".pb.gz", ".pprof", ".pprof.gz" },
	.detail = CAIRN_DETAIL_ADDRESS,
	.all_events = true,
	.is_binary = true,
	.write = write_pprof,
};
