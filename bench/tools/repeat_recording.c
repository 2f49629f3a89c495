/*
 * repeat_recording TIMES PID_STEP FILE: write the perf.data that running the same work TIMES times in turn would give.
 * Each round has pids of its own, PID_STEP above the last. FILE is this machine's `perf record -g` of one event.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "formats/perf/abi.h"

#define FIELDS (CAIRN_PERF_IP | CAIRN_PERF_TID | CAIRN_PERF_TIME | CAIRN_PERF_CALLCHAIN | CAIRN_PERF_PERIOD)
#define ROUND_NS UINT64_C(3600000000000)

struct section {
	uint64_t offset, size;
};

struct header {
	uint64_t magic, size, attr_size;
	struct section attrs, data, event_types;
	uint64_t features[4];
};

/* In a sample this follows the address, and any other record of the kernel's ends with it. */
struct origin {
	uint32_t ids[2];
	uint64_t time;
};

static void move_ids(void *at, size_t count, uint32_t step)
{
	for (uint32_t *id = at; count--; id++)
		*id += *id && *id != UINT32_MAX ? step : 0;
}

/* Returns false for a record that describes the state before the recording. */
static bool move_record(uint8_t *bytes, const struct cairn_perf_record *record, uint32_t step, uint64_t delay)
{
	if (record->type >= CAIRN_PERF_FIRST_TOOL_TYPE)
		return record->type == CAIRN_PERF_FINISHED_ROUND;
	uint8_t *body = bytes + CAIRN_PERF_RECORD_HEADER_SIZE;
	struct origin *origin = record->type == CAIRN_PERF_SAMPLE ? (struct origin *)(body + sizeof(uint64_t))
								  : (struct origin *)(bytes + record->size) - 1;
	if (!origin->time)
		return false;
	move_ids(origin->ids, 2, step);
	origin->time += delay;
	if (record->type == CAIRN_PERF_MMAP || record->type == CAIRN_PERF_MMAP2 || record->type == CAIRN_PERF_COMM)
		move_ids(body, 2, step);
	if (record->type == CAIRN_PERF_FORK || record->type == CAIRN_PERF_EXIT) {
		move_ids(body, 4, step);
		((uint64_t *)body)[2] += delay;
	}
	return true;
}

static uint64_t write_round(const uint8_t *data, size_t size, uint32_t step, uint64_t delay)
{
	static _Alignas(uint64_t) uint8_t copy[UINT16_MAX];
	uint64_t written = 0;
	struct cairn_perf_record record;
	for (size_t at = 0; at < size; at += record.size) {
		record = cairn_perf_record_at(data + at, CAIRN_HOST_IS_BIG_ENDIAN);
		if (!record.size || record.size > size - at)
			errx(1, "a damaged record");
		memcpy(copy, data + at, record.size);
		if (!delay || move_record(copy, &record, step, delay))
			written += fwrite(copy, 1, record.size, stdout);
	}
	return written;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(64, "usage: repeat_recording TIMES PID_STEP FILE >OUTPUT");
	uint32_t times = strtoul(argv[1], NULL, 10), step = strtoul(argv[2], NULL, 10);
	struct stat status;
	int fd = open(argv[3], O_RDONLY);
	if (fd < 0 || fstat(fd, &status) < 0)
		err(1, "%s", argv[3]);
	uint8_t *file = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	if (file == MAP_FAILED)
		err(1, "%s", argv[3]);
	struct header header = *(struct header *)file;
	if (header.attrs.size != header.attr_size || ((uint64_t *)(file + header.attrs.offset))[3] != FIELDS)
		errx(1, "%s is not a plain recording of one event with call chains", argv[3]);

	fwrite(file, 1, header.data.offset, stdout);
	uint64_t size = 0, end = header.data.offset + header.data.size;
	for (uint32_t round = 0; round < times; round++)
		size += write_round(file + header.data.offset, header.data.size, round * step, round * ROUND_NS);
	struct section *feature = (struct section *)(file + end);
	for (size_t word = 0; word < CAIRN_COUNT(header.features); word++)
		for (int left = __builtin_popcountll(header.features[word]); left; left--)
			feature++->offset += size - header.data.size;
	fwrite(file + end, 1, status.st_size - end, stdout);
	header.data.size = size;
	if (fseek(stdout, 0, SEEK_SET) != 0 || fwrite(&header, sizeof(header), 1, stdout) != 1 || ferror(stdout) ||
	    fclose(stdout) != 0)
		err(1, "cannot write");
	return 0;
}
