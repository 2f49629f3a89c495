#include "formats/reader.h"

const struct cairn_reader *const cairn_readers[] = {
	NULL,
};
