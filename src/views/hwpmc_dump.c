#include "views/hwpmc_dump.h"

#include <inttypes.h>

#include "formats/hwpmc/ibs.h"
#include "formats/hwpmc/names.h"

struct dump {
	FILE *out;
	struct cairn_hwpmc_log log;
	const struct cairn_hwpmc_record *record;
	struct cairn_text line, raw;
};

static void dump_clear(struct dump *dump)
{
	cairn_text_clear(&dump->line);
	cairn_text_clear(&dump->raw);
}

#define ADD(dump, ...) cairn_text_printf(&(dump)->line, __VA_ARGS__)

/* Add what `raw` holds, in quotes. */
static void add_quoted(struct dump *dump)
{
	ADD(dump, " \"");
	cairn_text_add_safe(&dump->line, cairn_text_get(&dump->raw));
	ADD(dump, "\"");
	cairn_text_truncate(&dump->raw, 0);
}

static void add_text(struct dump *dump)
{
	cairn_text_add(&dump->raw, dump->record->text.text, dump->record->text.length);
	add_quoted(dump);
}

static void end_line(struct dump *dump, const char *keyword)
{
	fprintf(dump->out, "%-9s %s", keyword, cairn_text_get(&dump->line));
	if (dump->log.layout != CAIRN_HWPMC_V3)
		fprintf(dump->out, " %20" PRIu64, dump->record->timestamp);
	fputc('\n', dump->out);
	cairn_text_truncate(&dump->line, 0);
}

/* A line for each register that has flags set. */
static void write_ibs_flags(struct dump *dump, const struct cairn_ibs *ibs, const char *keyword)
{
	for (const struct cairn_ibs_flag *flag = ibs->known; flag->name; flag++) {
		if (ibs->flags >> (flag - ibs->known) & 1)
			ADD(dump, "%s%s", dump->line.bytes.count ? " " : "", flag->name);
		if (dump->line.bytes.count && (!flag[1].name || flag[1].value != flag->value))
			end_line(dump, keyword);
	}
}

static void write_ibs_address(struct dump *dump, const char *keyword, const char *label, uint64_t address)
{
	if (!address)
		return;
	ADD(dump, "%s %" PRIx64, label, address);
	end_line(dump, keyword);
}

static void write_ibs(struct dump *dump, const struct cairn_ibs *ibs)
{
	bool is_op = ibs->kind == CAIRN_IBS_OP;
	const char *keyword = is_op ? "ibs-op" : "ibs-fetch";
	write_ibs_address(dump, keyword, "RIP", is_op ? ibs->instruction : 0);
	write_ibs_flags(dump, ibs, keyword);
	ADD(dump, "Latency %u", ibs->latency);
	end_line(dump, keyword);
	write_ibs_address(dump, is_op ? keyword : "IBS", "Address", is_op ? ibs->data : ibs->instruction);
	write_ibs_address(dump, is_op ? keyword : "IBS", "Physical Address", ibs->physical);
}

static void write_sample(struct dump *dump)
{
	struct cairn_hwpmc_record sample = *dump->record;
	ADD(dump, "%" PRId32 " 0x%" PRIx32 " %" PRIu32 " %zu %c", sample.pid, sample.counter, sample.flags >> 16,
	    sample.words.size / dump->log.width, sample.flags & CAIRN_HWPMC_USER_MODE ? 'u' : 's');
	end_line(dump, "callchain");
	struct cairn_ibs ibs;
	if (cairn_ibs_take(&dump->log, sample.flags, &sample.words, &ibs) && ibs.kind != CAIRN_IBS_NONE)
		write_ibs(dump, &ibs);
	while (cairn_cursor_left(&sample.words) >= dump->log.width) {
		ADD(dump, "0x%" PRIx64, cairn_hwpmc_address(&dump->log, &sample.words));
		end_line(dump, "...");
	}
}

static void add_initialize(struct dump *dump)
{
	const struct cairn_hwpmc_log *log = &dump->log;
	ADD(dump, "0x%" PRIx32 " \"%s\"", log->version, cairn_hwpmc_cpu_name(log->cpu_type) ?: "unknown");
	if (log->layout != CAIRN_HWPMC_V3)
		ADD(dump, " tsc_freq=%" PRIu64, log->frequency);
}

/* Add the fields of any record but a sample, and return its keyword. */
static const char *add_fields(struct dump *dump, const struct cairn_hwpmc_record *record)
{
	switch (record->type) {
	case CAIRN_HWPMC_INITIALIZE:
		add_initialize(dump);
		return "initlog";
	case CAIRN_HWPMC_ALLOCATE:
	case CAIRN_HWPMC_ALLOCATE_SOFTWARE:
		ADD(dump, "0x%" PRIx32, record->counter);
		cairn_hwpmc_event_name(&dump->log, record, &dump->raw);
		add_quoted(dump);
		ADD(dump, " 0x%" PRIx32, record->flags);
		return record->type == CAIRN_HWPMC_ALLOCATE ? "allocate" : "allocatedyn";
	case CAIRN_HWPMC_ATTACH:
		ADD(dump, "0x%" PRIx32 " %" PRId32, record->counter, record->pid);
		add_text(dump);
		return "attach";
	case CAIRN_HWPMC_DETACH:
		ADD(dump, "0x%" PRIx32 " %" PRId32, record->counter, record->pid);
		return "detach";
	case CAIRN_HWPMC_MAP_IN:
		ADD(dump, "%" PRId32 " 0x%" PRIx64, record->pid, record->first);
		add_text(dump);
		return "map-in";
	case CAIRN_HWPMC_MAP_OUT:
		ADD(dump, "%" PRId32 " 0x%" PRIx64 " 0x%" PRIx64, record->pid, record->first, record->second);
		return "map-out";
	case CAIRN_HWPMC_PROCEXEC:
		ADD(dump, "0x%" PRIx32 " %" PRId32 " 0x%" PRIx64, record->counter, record->pid, record->first);
		if (dump->log.layout == CAIRN_HWPMC_V10)
			ADD(dump, " 0x%" PRIx64, record->second);
		add_text(dump);
		return "exec";
	case CAIRN_HWPMC_PROCFORK:
		ADD(dump, "%" PRId32 " %" PRId32, record->pid, record->child);
		return "fork";
	case CAIRN_HWPMC_SYSEXIT:
		ADD(dump, "%" PRId32, record->pid);
		return "exit";
	case CAIRN_HWPMC_PROCEXIT:
	case CAIRN_HWPMC_PROCCSW:
		ADD(dump, "0x%" PRIx32 " %" PRId32 " %" PRIu64, record->counter, record->pid, record->value);
		return record->type == CAIRN_HWPMC_PROCEXIT ? "exitval" : "cswval";
	case CAIRN_HWPMC_USERDATA:
		ADD(dump, "0x%" PRIx64, record->value);
		return "userdata";
	case CAIRN_HWPMC_PROC_CREATE:
		ADD(dump, "%" PRId32 " %" PRIx32, record->pid, record->flags);
		add_text(dump);
		return "create";
	case CAIRN_HWPMC_THR_CREATE:
		ADD(dump, "%" PRId32 " %" PRId32 " %" PRIx32, record->tid, record->pid, record->flags);
		add_text(dump);
		return "thr-create";
	case CAIRN_HWPMC_THR_EXIT:
		ADD(dump, "%" PRId32, record->tid);
		return "thr-exit";
	case CAIRN_HWPMC_DROPNOTIFY:
		return "drop";
	default:
		ADD(dump, "type %" PRIu32, record->stored_type);
		return "unknown";
	}
}

static struct cairn_error *write_record(void *context, const struct cairn_hwpmc_record *record)
{
	struct dump *dump = context;
	dump->record = record;
	if (record->type == CAIRN_HWPMC_CALLCHAIN)
		write_sample(dump);
	else if (record->type != CAIRN_HWPMC_CLOSELOG)
		end_line(dump, add_fields(dump, record));
	CAIRN_TRY(cairn_text_error(&dump->raw));
	return cairn_text_error(&dump->line);
}

struct cairn_error *cairn_write_hwpmc_dump(FILE *out, struct cairn_source *source, bool *cut_short)
{
	CAIRN_SCOPED(dump) dump = { out };
	CAIRN_TRY(cairn_hwpmc_open(source, &dump.log));
	CAIRN_TRY(cairn_hwpmc_each(&dump.log, source, &(struct cairn_hwpmc_visitor){ write_record, &dump }, cut_short));
	*cut_short |= cairn_source_was_cut(source);
	return NULL;
}
