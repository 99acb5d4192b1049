// The commands that print a description and need no device.
#include <string.h>

#include "catalog/product_form.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "view/view.h"

int cli_inspect(int argc, char **argv)
{
    const struct cli_syntax syntax = {
        "MODEL", .about =
                     "Describes a model's file, or the built-in `demo`, as JSON: its nodes,\n"
                     "materials, variants, cameras and triangles, and anything that is ignored."};
    struct cli_arguments arguments;
    if (!cli_parse(&arguments, &syntax, argc, argv))
        return arguments.status;
    if (arguments.operand_count != 1)
        return cli_usage_error(argv[0], "give one model");
    const char *path = arguments.operands[0];
    struct model model = {0};
    struct error err;
    bool ok =
        (strcmp(path, "demo") == 0 ? model_demo(&model, &err) : model_read(&model, path, &err))
        && output_json(view_describe_model(&model), &err);
    model_destroy(&model);
    return cli_status(ok, &err);
}

int cli_schema(int argc, char **argv)
{
    const struct cli_syntax syntax = {
        "[view|product|library]",
        .about = "Prints the JSON Schema of a view, which also fits a patch of one; or that of a\n"
                 "product file or a library, which refers to the first as view.schema.json."};
    struct cli_arguments arguments;
    if (!cli_parse(&arguments, &syntax, argc, argv))
        return arguments.status;
    const char *kind = arguments.operand_count ? arguments.operands[0] : "view";
    const struct form *form = strcmp(kind, "product") == 0   ? &product_form
                              : strcmp(kind, "library") == 0 ? &library_form
                                                             : NULL;
    if (arguments.operand_count > 1 || (!form && strcmp(kind, "view") != 0))
        return cli_usage_error(argv[0], "give one of view, product and library");
    struct error err;
    return cli_status(output_json(form ? form_schema(form) : view_schema(), &err), &err);
}
