/* Tells the fuzzer which branches of the compiled modules an input took.
 *
 * With -fsanitize-coverage=trace-pc, GCC and Clang call a function at every branch. libFuzzer
 * reads only tables of counters, so this file is linked into each module to keep such a table.
 */
#include <stdint.h>

/* Branches that are a multiple of this many bytes apart share a counter. */
enum { COUNTERS = 32749 };

static uint8_t counters[COUNTERS];
/* libFuzzer wants an address and flags for each counter, but only to print them. */
static uintptr_t addresses[2 * COUNTERS];

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __sanitizer_cov_pcs_init(uintptr_t *start, uintptr_t *end);

__attribute__((constructor)) static void register_counters(void) {
    __sanitizer_cov_8bit_counters_init(counters, counters + COUNTERS);
    __sanitizer_cov_pcs_init(addresses, addresses + 2 * COUNTERS);
}

__attribute__((visibility("hidden"))) void __sanitizer_cov_trace_pc(void) {
    uintptr_t place = (uintptr_t)counters - (uintptr_t)__builtin_return_address(0);
    counters[place % COUNTERS]++;
}
