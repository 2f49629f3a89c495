#include "analysis/decode.h"

#include <Zydis/Zydis.h>

#define MAX_TEXT 256
#define FIXED_INSTRUCTION_SIZE 4

static bool start_x86(const struct cairn_elf *file, ZydisDecoder *decoder)
{
	if (file->header.e_machine == EM_X86_64)
		return ZYAN_SUCCESS(ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64));
	return file->header.e_machine == EM_386 &&
	       ZYAN_SUCCESS(ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32));
}

static void start_formatter(ZydisFormatter *formatter)
{
	ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
	ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
	ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED);
	ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED);
}

/* Spell conditions as compilers and objdump do: "jg" for "jnle". */
static void respell(char *text)
{
	static const char *const verbs[] = { "j", "set", "cmov" };
	static const char *const conditions[][2] = {
		{ "z ", "e " },   { "nz ", "ne " }, { "nle ", "g " },
		{ "nl ", "ge " }, { "nbe ", "a " }, { "nb ", "ae " },
	};
	for (size_t verb = 0; verb < CAIRN_COUNT(verbs); verb++) {
		char *at = text + strlen(verbs[verb]);
		for (size_t i = 0; i < CAIRN_COUNT(conditions) && cairn_starts_with(text, verbs[verb]); i++) {
			if (!cairn_starts_with(at, conditions[i][0]))
				continue;
			const char *rest = at + strlen(conditions[i][0]);
			size_t length = strlen(conditions[i][1]); // never the longer of the two
			memmove(at + length, rest, strlen(rest) + 1);
			memcpy(at, conditions[i][1], length);
		}
	}
}

static struct cairn_error *decode_x86(struct cairn_decoding *decoding, const ZydisDecoder *decoder,
				      struct cairn_cursor bytes, uint64_t address)
{
	ZydisFormatter formatter;
	start_formatter(&formatter);
	for (size_t at = 0, size; at < bytes.size; at += size) {
		struct cairn_decoded decoded = { .address = address + at };
		ZydisDecodedInstruction instruction;
		ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
		char text[MAX_TEXT] = "(bad)";
		size = 1;
		if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(decoder, bytes.data + at, bytes.size - at, &instruction,
							operands))) {
			size = instruction.length;
			ZydisFormatterFormatInstruction(&formatter, &instruction, operands,
							instruction.operand_count_visible, text, sizeof(text),
							decoded.address, NULL);
			respell(text);
			if (instruction.operand_count && operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
			    operands[0].imm.is_relative)
				ZydisCalcAbsoluteAddress(&instruction, operands, decoded.address, &decoded.target);
		}
		CAIRN_TRY(cairn_strings_intern(&decoding->strings, text, strlen(text), &decoded.text));
		CAIRN_TRY(cairn_vec_push(&decoding->instructions, decoded));
	}
	return NULL;
}

struct cairn_error *cairn_decode(struct cairn_decoding *decoding, const struct cairn_elf *file,
				 struct cairn_cursor bytes, uint64_t address)
{
	ZydisDecoder decoder;
	decoding->instructions.count = 0;
	return start_x86(file, &decoder) ? decode_x86(decoding, &decoder, bytes, address)
					 : cairn_decode_by_objdump(decoding, file, address, address + bytes.size);
}

void cairn_decoding_clear(struct cairn_decoding *decoding)
{
	cairn_vec_clear(&decoding->instructions);
	cairn_strings_clear(&decoding->strings);
}

size_t cairn_last_instruction_size(const struct cairn_elf *file, struct cairn_cursor bytes)
{
	unsigned machine = file->header.e_machine;
	if (machine == EM_AARCH64 || machine == EM_PPC || machine == EM_PPC64)
		return bytes.size >= FIXED_INSTRUCTION_SIZE ? FIXED_INSTRUCTION_SIZE : 0;
	ZydisDecoder decoder;
	if (!start_x86(file, &decoder))
		return 0;
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	ZydisDecodedInstruction instruction = { 0 };
	for (size_t at = 0; at < bytes.size; at += instruction.length)
		if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes.data + at, bytes.size - at,
							      &instruction)))
			return 0;
	return instruction.length;
}
