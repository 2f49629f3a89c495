/*
 * A call chain: 64-bit addresses, innermost first, in the Linux kernel's convention. A marker says whose addresses
 * follow it. The first address after a marker was interrupted; the others are return addresses.
 */
#pragma once

#include <stdint.h>

#define CAIRN_CHAIN_KERNEL ((uint64_t)-128)
#define CAIRN_CHAIN_USER ((uint64_t)-512)
/** Values from here up are markers; those not named above stand for a hypervisor or guest. */
#define CAIRN_CHAIN_FIRST_MARKER ((uint64_t)-4095)
