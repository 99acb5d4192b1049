#include "cli/logging.h"

#include <string.h>

bool logging_parse_format(const struct cli_option *option, const char *text, struct error *err)
{
    bool is_json = strcmp(text, "json") == 0;
    *(enum log_format *)option->target = is_json ? LOG_FORMAT_JSON : LOG_FORMAT_TEXT;
    return is_json || strcmp(text, "text") == 0 || fail(err, "\"%.80s\" is not text or json", text);
}
