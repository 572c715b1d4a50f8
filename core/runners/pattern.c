#include "runners/pattern.h"

#include <string.h>

static const uint64_t step = 0x9e3779b97f4a7c15;

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93;
    return value ^ value >> 32;
}

static uint64_t first_state(uint64_t seed)
{
    return mix(mix(seed + step));
}

static void fill(unsigned char *bytes, size_t size, uint64_t seed, uint64_t flip)
{
    uint64_t state = first_state(seed);
    size_t at = 0;

    for (; at + sizeof state <= size; at += sizeof state, state += step)
        memcpy(bytes + at, &(uint64_t){mix(state) ^ flip}, sizeof state);
    if (at < size)
        memcpy(bytes + at, &(uint64_t){mix(state) ^ flip}, size - at);
}

void nsr_pattern_fill(void *data, size_t size, uint64_t seed)
{
    fill(data, size, seed, 0);
}

void nsr_pattern_spoil(void *data, size_t size, uint64_t seed)
{
    fill(data, size, seed, UINT64_MAX);
}

size_t nsr_pattern_verify(const void *data, size_t size, uint64_t seed)
{
    const unsigned char *bytes = data;
    uint64_t state = first_state(seed);
    unsigned char expected[sizeof state];
    size_t at = 0;

    for (; at + sizeof state <= size; at += sizeof state, state += step)
        if (memcmp(bytes + at, &(uint64_t){mix(state)}, sizeof state) != 0)
            break;
    memcpy(expected, &(uint64_t){mix(state)}, sizeof expected);
    for (size_t i = 0; i < sizeof expected && at < size && bytes[at] == expected[i]; i++)
        at++;
    return at;
}
