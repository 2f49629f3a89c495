#include "formats/hwpmc/ibs.h"

#define DIRECTORY_SIZE 8
#define PART_CALL_CHAIN 1

enum {
	FETCH_CONTROL = 0,
	FETCH_LINEAR = 2,
	FETCH_PHYSICAL = 3,

	OP_INSTRUCTION = 1,
	OP_DATA = 2,
	OP_DATA2 = 3,
	OP_DATA3 = 4,
	OP_LINEAR = 5,
	OP_PHYSICAL = 6,
	VALUE_COUNT
};

static const struct cairn_ibs_flag fetch_flags[] = {
	{ "icmiss", FETCH_CONTROL, 51 },
	{ "l1tlbmiss", FETCH_CONTROL, 55 },
	{ "l2tlbmiss", FETCH_CONTROL, 56 },
	{ "l2miss", FETCH_CONTROL, 58 },
	{ "opcachemiss", FETCH_CONTROL, 60 },
	{ "l3miss", FETCH_CONTROL, 61 },
	{ NULL },
};

static const struct cairn_ibs_flag op_flags[] = {
	{ "branchretired", OP_DATA, 37 },
	{ "branchmispredicted", OP_DATA, 36 },
	{ "branchtaken", OP_DATA, 35 },
	{ "return", OP_DATA, 34 },
	{ "load", OP_DATA3, 0 },
	{ "store", OP_DATA3, 1 },
	{ "lock", OP_DATA3, 15 },
	{ "l1tlbmiss", OP_DATA3, 2 },
	{ "dcmiss", OP_DATA3, 7 },
	{ "l2miss", OP_DATA3, 20 },
	{ "streamstore", OP_DATA2, 8 },
	{ "remotesocket", OP_DATA2, 9 },
	{ NULL },
};

static bool has_bit(uint64_t value, unsigned bit)
{
	return value >> bit & 1;
}

static void read_fetch(const uint64_t *values, struct cairn_ibs *ibs)
{
	uint64_t control = values[FETCH_CONTROL];
	*ibs = (struct cairn_ibs){
		.kind = CAIRN_IBS_FETCH,
		.known = fetch_flags,
		.latency = (uint16_t)(control >> 32),
		.instruction = has_bit(control, 49) ? values[FETCH_LINEAR] : 0,
		.physical = has_bit(control, 52) ? values[FETCH_PHYSICAL] : 0,
	};
}

static void read_op(const uint64_t *values, struct cairn_ibs *ibs)
{
	uint64_t memory = values[OP_DATA3];
	*ibs = (struct cairn_ibs){
		.kind = CAIRN_IBS_OP,
		.known = op_flags,
		.latency = (uint16_t)(memory >> 32),
		.retire_latency = (uint16_t)values[OP_DATA],
		.is_mmio = (has_bit(memory, 0) || has_bit(memory, 1)) && (has_bit(memory, 13) || has_bit(memory, 14)),
		.instruction = has_bit(values[OP_DATA], 38) ? 0 : values[OP_INSTRUCTION],
		.data = has_bit(memory, 17) ? values[OP_LINEAR] : 0,
		.physical = has_bit(memory, 18) ? values[OP_PHYSICAL] : 0,
	};
}

/* Payloads have grown over time; values that one lacks read as zero. */
static void read_payload(enum cairn_ibs_kind kind, struct cairn_cursor payload, struct cairn_ibs *ibs)
{
	uint64_t values[VALUE_COUNT];
	for (size_t i = 0; i < VALUE_COUNT; i++)
		values[i] = cairn_hwpmc_u64(&payload);
	if (kind == CAIRN_IBS_FETCH)
		read_fetch(values, ibs);
	else
		read_op(values, ibs);
	for (unsigned i = 0; ibs->known[i].name; i++)
		ibs->flags |= (uint32_t)has_bit(values[ibs->known[i].value], ibs->known[i].bit) << i;
}

bool cairn_ibs_take(const struct cairn_hwpmc_log *log, uint32_t flags, struct cairn_cursor *words,
		    struct cairn_ibs *ibs)
{
	*ibs = (struct cairn_ibs){ 0 };
	if (!(flags & CAIRN_HWPMC_MULTIPART))
		return true;
	struct cairn_cursor directory = cairn_cursor_part(words, DIRECTORY_SIZE);
	for (uint8_t type; (type = cairn_cursor_u8(&directory)) > PART_CALL_CHAIN;) {
		struct cairn_cursor payload =
			cairn_cursor_part(words, (size_t)cairn_cursor_u8(&directory) * log->width);
		if (!payload.overrun && (type == CAIRN_IBS_FETCH || type == CAIRN_IBS_OP))
			read_payload(type, payload, ibs);
	}
	if (!words->overrun)
		return true;
	*words = (struct cairn_cursor){ 0 };
	return false;
}
