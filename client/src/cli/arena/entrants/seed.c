/* Linked into C and C++ bots, so that srand(time(NULL)) seeds from RPS_BOT_SEED. The linker's
   --wrap=srand sends the bot's calls here. Any other seed is the bot's own choice, and is kept. */

#include <stdlib.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

void __real_srand(unsigned seed);

void __wrap_srand(unsigned seed) {
    const char *given = getenv("RPS_BOT_SEED");
    unsigned seconds_ago = (unsigned)time(NULL) - seed;
    if (given && seconds_ago < 60) {
        seed = (unsigned)strtoul(given, NULL, 10);
    }
    __real_srand(seed);
}

#ifdef __cplusplus
}
#endif
