// Takes the plan from the file that PATHCAST_FAULTS names, which the test changes as it goes.
#include <execinfo.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "faults/inject.h"

__attribute__((constructor)) static void share_plan(void)
{
    const char *path = getenv("PATHCAST_FAULTS");
    if (!path)
        return;
    backtrace((void *[1]){0}, 1); // its first call loads a library, which needs a descriptor
    int file = open(path, O_RDWR | O_CLOEXEC);
    void *plan = mmap(NULL, sizeof *inject_plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (plan == MAP_FAILED)
        abort();
    close(file);
    inject_plan = plan;
    unsetenv("PATHCAST_FAULTS");
}
