#include "unwind/rules.h"

#include <gelf.h>

#include "unwind/cfi.h"
#include "unwind/infer.h"

#define FIRST_CAPACITY 16

static struct cairn_error *grow(struct cairn_unwind_rules *rules)
{
	size_t old_capacity = rules->capacity, capacity = old_capacity ? 2 * old_capacity : FIRST_CAPACITY;
	struct cairn_rule_slot *slots;
	CAIRN_TRY_ALLOC(slots, capacity);
	CAIRN_AUTO_FREE struct cairn_rule_slot *old = rules->slots;
	rules->slots = slots;
	rules->capacity = capacity;
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i].key)
			*cairn_rule_probe(rules, old[i].key) = old[i];
	return NULL;
}

struct cairn_error *cairn_unwind_rules_new(struct cairn_binary *binary, struct cairn_unwind_rules **out)
{
	CAIRN_AUTO_FREE struct cairn_unwind_rules *rules = NULL;
	CAIRN_TRY_ALLOC(rules, 1);
	rules->binary = binary;
	CAIRN_TRY(grow(rules));
	*out = CAIRN_MOVE(rules);
	return NULL;
}

void cairn_unwind_rules_free(struct cairn_unwind_rules *rules)
{
	if (!rules)
		return;
	if (rules->eh_frame)
		dwarf_cfi_end(rules->eh_frame);
	free(rules->slots);
	cairn_vec_clear(&rules->columns);
	cairn_vec_clear(&rules->operations);
	cairn_vec_clear(&rules->segments);
	free(rules);
}

static struct cairn_error *find_segments(struct cairn_unwind_rules *rules, Elf *elf)
{
	size_t file_size = 0, count = 0;
	const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &file_size);
	if (!file || elf_getphdrnum(elf, &count) != 0)
		return NULL;
	GElf_Phdr header;
	for (size_t i = 0; i < count && gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type != PT_LOAD || !(header.p_flags & PF_X) || header.p_offset > file_size)
			continue;
		struct cairn_code_segment segment = { .address = header.p_vaddr,
						      .size = CAIRN_MIN(header.p_filesz, file_size - header.p_offset),
						      .bytes = file + header.p_offset };
		CAIRN_TRY(cairn_vec_push(&rules->segments, segment));
	}
	return NULL;
}

struct cairn_error *cairn_rules_open(struct cairn_unwind_rules *rules)
{
	if (rules->opened)
		return NULL;
	rules->opened = true;
	Elf *elf = cairn_binary_elf(rules->binary);
	GElf_Ehdr header;
	if (!elf || !gelf_getehdr(elf, &header))
		return NULL;
	rules->cpu = cairn_unwind_cpu_of_machine(header.e_machine);
	if (!rules->cpu)
		return NULL;
	errno = 0;
	rules->eh_frame = dwarf_getcfi_elf(elf);
	if (errno == ENOMEM)
		return cairn_error_no_memory();
	CAIRN_TRY(find_segments(rules, elf));
	if (header.e_entry) {
		rules->entry_start = header.e_entry;
		rules->entry_end = cairn_infer_entry_end(rules, header.e_entry);
	}
	return NULL;
}

struct cairn_code_bytes cairn_rules_code(const struct cairn_unwind_rules *rules, uint64_t address)
{
	CAIRN_VEC_EACH(segment, &rules->segments) {
		uint64_t offset = address - segment->address;
		if (offset <= segment->size)
			return (struct cairn_code_bytes){ segment->bytes + offset, offset, segment->size - offset };
	}
	return (struct cairn_code_bytes){ .at = (const uint8_t *)"" };
}

/* Try the sources of a rule from the cheapest and surest on. */
static struct cairn_error *derive(struct cairn_unwind_rules *rules, uint64_t address, bool interrupted,
				  struct cairn_rule *rule)
{
	const struct cairn_unwind_cpu *cpu = rules->cpu;
	// A call that never returns may be the last instruction of its function.
	uint64_t inside = interrupted ? address : address - 1;
	CAIRN_TRY(cairn_cfi_rule(rules, rules->eh_frame, inside, rule));
	if (rule->kind != CAIRN_RULE_NONE)
		return NULL;

	struct cairn_code_bytes code = cairn_rules_code(rules, address);
	// Go's rules give the foot of a goroutine a caller, but no call leads to this return address.
	bool is_foot = !interrupted && cpu->starts_thread(code) && !cpu->follows_call(code);
	if (is_foot || (inside >= rules->entry_start && inside < rules->entry_end)) {
		rule->kind = CAIRN_RULE_ENTRY;
		return NULL;
	}
	if (cpu->is_signal_code && cpu->is_signal_code(code)) {
		*rule = (struct cairn_rule){ .kind = CAIRN_RULE_SIGNAL, .signal = true };
		return NULL;
	}
	CAIRN_TRY(cairn_cfi_rule(rules, cairn_binary_debug_frame(rules->binary), inside, rule));
	if (rule->kind != CAIRN_RULE_NONE)
		return NULL;
	*rule = cairn_infer_rule(rules, address, interrupted);
	if (rule->kind != CAIRN_RULE_NONE || interrupted)
		return NULL;
	*rule = cairn_infer_from_prologue(rules, address);
	if (rule->kind == CAIRN_RULE_NONE && cpu->starts_thread(code))
		rule->kind = CAIRN_RULE_ENTRY_IF_NO_FP;
	return NULL;
}

struct cairn_error *cairn_rule_make(struct cairn_unwind_rules *rules, uint64_t address, bool interrupted,
				    struct cairn_rule *rule)
{
	CAIRN_TRY(cairn_rules_open(rules));
	*rule = (struct cairn_rule){ 0 };
	if (rules->cpu) {
		CAIRN_TRY(CAIRN_WATCH_MEMORY(derive(rules, address, interrupted, rule)));
		rule->forks = interrupted && rules->cpu->follows_system_call(cairn_rules_code(rules, address)) &&
			      cairn_infer_fork(rules, address);
	}
	if (2 * rules->count >= rules->capacity)
		CAIRN_TRY(grow(rules));
	uint64_t key = cairn_rule_key(address, interrupted);
	*cairn_rule_probe(rules, key) = (struct cairn_rule_slot){ key, *rule };
	rules->count++;
	return NULL;
}
