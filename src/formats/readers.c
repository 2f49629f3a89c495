#include "formats/hwpmc/hwpmc.h"
#include "formats/native/native.h"
#include "formats/perf/perf.h"
#include "formats/pprof/pprof.h"
#include "formats/reader.h"
#include "formats/sysprof/sysprof.h"
#include "formats/text/text.h"

const struct cairn_reader *const cairn_readers[] = {
	&cairn_native_reader,
	&cairn_perf_reader,
	&cairn_sysprof_reader,
	&cairn_hwpmc_reader,
	&cairn_pprof_reader,
	&cairn_pmcstat_reader,
	&cairn_bpftrace_reader, // before perf script, whose frames it can imitate
	&cairn_dtrace_reader,
	&cairn_perf_script_reader,
	&cairn_folded_reader, // last: it asks the least of a file
	NULL,
};
