/* The unwinder. An input is an ELF file, then STATE_SIZE bytes that make a thread's registers and stack. */
#include "unwind/unwind.h"
#include "symbols/elf_file.h"
#include "targets.h"

#define REGISTER_COUNT 33
#define STACK_WORDS 87
#define CHAIN_WORDS 8
#define STATE_SIZE (2 * (REGISTER_COUNT + STACK_WORDS + CHAIN_WORDS))
#define WALKS 16

/* The process has the file, generated code, a file that is gone and a stack, each in a region of its own. */
#define REGION_SIZE UINT64_C(0x1000000)
#define PROGRAM (1 * REGION_SIZE)
#define GENERATED (2 * REGION_SIZE)
#define GONE (3 * REGION_SIZE)
#define STACK (4 * REGION_SIZE)

struct process {
	struct cairn_unwind_rules *rules;
	uint64_t text, text_size;
	size_t word_size;
};

static void process_clear(struct process *process)
{
	cairn_unwind_rules_free(process->rules);
}

static struct cairn_error *find_code(void *context, uint64_t address, struct cairn_code *code)
{
	const struct process *process = context;
	uint64_t start = address - address % REGION_SIZE;
	*code = (struct cairn_code){ 0 };
	if (start >= PROGRAM && start <= GONE)
		*code = (struct cairn_code){ start, start + REGION_SIZE, start,
					     start == PROGRAM ? process->rules : NULL,
					     .generated = start == GENERATED };
	return NULL;
}

/* Raw bytes would seldom be an address of anything, so two bytes say what a word points into, and where. */
static uint64_t take_word(const struct process *process, struct cairn_cursor *state)
{
	uint16_t code = cairn_cursor_u16(state);
	uint64_t place = code >> 3, in_text = PROGRAM + process->text + place % process->text_size;
	uint64_t in_stack = STACK + place % (STACK_WORDS + 8) * process->word_size;
	const uint64_t words[] = { in_text,  in_text,  in_text,
				   in_stack, in_stack, (place % 2 ? GENERATED : GONE) + place,
				   place,    0 - place };
	return words[code % CAIRN_COUNT(words)];
}

static struct cairn_error *walk(struct fuzz_input *input, struct process *process, const struct cairn_unwind_cpu *cpu)
{
	struct cairn_cursor state = { .data = input->data + input->size - STATE_SIZE, .size = STATE_SIZE };
	uint64_t registers[REGISTER_COUNT], wide[STACK_WORDS], chain[CHAIN_WORDS];
	uint32_t narrow[STACK_WORDS];
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		registers[i] = take_word(process, &state);
	for (size_t i = 0; i < STACK_WORDS; i++)
		narrow[i] = wide[i] = take_word(process, &state);
	for (size_t i = 0; i < CHAIN_WORDS; i++)
		chain[i] = take_word(process, &state);
	bool is_32_bit = process->word_size == sizeof(*narrow);
	struct cairn_thread_snapshot snapshot = { (UINT64_C(1) << REGISTER_COUNT) - 1, (const uint8_t *)registers,
						  is_32_bit, is_32_bit ? (uint8_t *)narrow : (uint8_t *)wide,
						  STACK_WORDS * process->word_size };
	struct cairn_unwind_request request = { cpu, &snapshot, chain, CHAIN_WORDS, find_code, process };
	uint64_t *pc = &registers[cairn_unwind_program_counter_bit(cpu)];
	for (uint64_t i = 0; i < WALKS; i++) {
		CAIRN_AUTO_VEC cairn_words frames = { 0 };
		bool complete;
		chain[0] = *pc;
		CAIRN_TRY(cairn_unwind(&request, &frames, &complete));
		// The first walk has had the stack pointer and program counter that the input gave.
		registers[cairn_unwind_stack_pointer_bit(cpu)] = STACK;
		*pc = PROGRAM + process->text + (*pc + process->text_size / WALKS + 1) % process->text_size;
	}
	return NULL;
}

struct cairn_error *fuzz_unwind(struct fuzz_input *input)
{
	CAIRN_AUTO(cairn_binary) binary = NULL;
	if (input->size > STATE_SIZE)
		CAIRN_TRY(fuzz_open_binary(input, input->size - STATE_SIZE, CAIRN_IMAGE_FILE, &binary));
	const struct cairn_elf *file = binary ? cairn_binary_file(binary) : NULL;
	struct cairn_section text;
	if (!cairn_elf_section(file, ".text", &text) || !text.header.sh_size)
		return cairn_error_new(CAIRN_ERROR_DATA, "not an ELF file with code");
	CAIRN_SCOPED(process) process = { NULL, text.header.sh_addr, text.header.sh_size,
					  cairn_elf_is_64_bit(file) ? 8 : 4 };
	CAIRN_TRY(cairn_unwind_rules_new(binary, &process.rules));
	bool is_arm = (file->header.e_machine == EM_AARCH64) != !fuzz_choose(input, 32);
	return walk(input, &process, cairn_unwind_cpu_find(is_arm ? "aarch64" : "x86_64"));
}
