#include "base/sandbox.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "store/folder.h"

int sandbox_enter(void **state)
{
    char *folder = strdup(P_tmpdir "/pathcast-test-XXXXXX");
    *state = folder;
    return folder && mkdtemp(folder) ? chdir(folder) : -1;
}

int sandbox_leave(void **state)
{
    int status = chdir("/");
    folder_remove(*state);
    free(*state);
    return status;
}

void sandbox_write(const char *path, const char *text)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct path folder;
        snprintf(folder.text, sizeof folder.text, "%.*s", (int)(slash - path), path);
        mkdir(folder.text, 0777);
    }
    struct error err;
    expect_ok(file_write(path, (struct bytes){(uint8_t *)text, strlen(text)}, &err), &err);
}
