/* Bounds on untrusted input, each far above real use. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/** Frames in one stack. */
#define CAIRN_MAX_DEPTH (UINT32_C(1) << 20)
/** Inlined calls at one address. */
#define CAIRN_MAX_INLINE_DEPTH 1024
/** Bytes in one name, path or label. */
#define CAIRN_MAX_NAME ((size_t)1 << 20)
/** Bytes in one record, chunk or line of text. */
#define CAIRN_MAX_RECORD ((size_t)256 << 20)
/** Bytes in anything that must be held whole after decompression, such as a pprof file or a debug section. */
#define CAIRN_MAX_UNPACKED ((size_t)INT32_MAX)
/** How many times its stored size a compressed file or debug section may unpack to. */
#define CAIRN_MAX_RATIO 1000
/** Events in one profile. */
#define CAIRN_MAX_EVENTS 4096
