/* pattern.h: payloads that a receiver can check. The bytes depend on the seed and on their place, so data
 * that is stale, shifted or from the wrong sender does not pass. */
#pragma once
#include <stddef.h>
#include <stdint.h>

void nsr_pattern_fill(void *data, size_t size, uint64_t seed);

/* Fills data so that every byte differs from the pattern: what a receive buffer should hold beforehand. */
void nsr_pattern_spoil(void *data, size_t size, uint64_t seed);

/* Returns the offset of the first wrong byte, or size if there is none. */
size_t nsr_pattern_verify(const void *data, size_t size, uint64_t seed);
