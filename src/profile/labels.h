/* Keys of the numeric labels that a reader writes and a filter asks for. They are stored in .cairn files. */
#pragma once

#define CAIRN_LABEL_LOAD_LATENCY "ldlat" // cycles of an instruction fetch, or of a load that missed the cache
#define CAIRN_LABEL_OP_LATENCY "oplat" // cycles from an instruction's completion to its retirement
#define CAIRN_LABEL_MMIO "mmio" // 1 for a load or store to uncached or write-combining memory, else 0
