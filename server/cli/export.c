// `pathcast export`: a model with a view's edits applied.
#include "export/export.h"

#include "base/file.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/offline.h"
#include "cli/series.h"

struct export_request {
    const char *view, *output;
    uvec2 size;
    struct catalog_options catalog;
};

static bool check_output(const char *path, const struct cli_arguments *arguments, struct error *err)
{
    return (file_has_extension(path, ".glb")
            || fail(err, "cannot write %s: the name must end in .glb", path))
           && data_check_not_an_input(path, arguments, err) && file_check_writable(path, err);
}

static int export_file(const struct export_request *request, const struct cli_arguments *arguments)
{
    struct view view = {0};
    struct series series = {0};
    struct catalog *catalog = NULL;
    struct bytes file = {0};
    struct error err;
    bool ok =
        check_output(request->output, arguments, &err)
        && offline_read_view(&view, request->view, &err)
        && (catalog = data_open_catalog(arguments, request->catalog, &err))
        && series_open(&series, view.document,
                       (struct offer_terms){catalog, request->size, .rights = RIGHTS_ALL}, &err)
        && export_glb(&file, catalog, &series.base.shown, request->size, &err)
        && file_write(request->output, file, &err);
    if (ok)
        log_info("command.wrote", "wrote %s: %zu bytes", request->output, file.size);
    free(file.data);
    series_close(&series);
    catalog_destroy(catalog);
    view_destroy(&view);
    return cli_status(ok, &err);
}

int cli_export(int argc, char **argv)
{
    struct export_request request = {
        .view = "{}", .size = {1280, 720}, .catalog.cache_limit_mib = DATA_CACHE_MIB};
    const struct cli_option options[] = {
        {"output", "FILE", "the model to write: .glb", cli_text, &request.output, .letter = 'o'},
        {"view", "FILE|JSON", "the view (default: {})", cli_text, .target = &request.view},
        {"size", "WxH", "of the picture that the camera frames (default: 1280x720)", cli_size,
         &request.size, .min = 1, .max = RENDER_SIDE_LIMIT},
        DATA_OPTIONS(&request.catalog),
        {0},
    };
    const struct cli_syntax syntax = {
        "[FILES or FOLDERS] [OPTIONS] -o FILE",
        "Writes a model as a view shows it, with its materials, pose, decals, camera and\n"
        "lights, as one glTF file. It takes the files that `render` takes, and needs no\n"
        "device. The rest of the view goes into the file, for `render FILE --view FILE`.",
        options};
    struct cli_arguments arguments;
    if (!cli_parse(&arguments, &syntax, argc, argv))
        return arguments.status;
    if (!request.output)
        return cli_usage_error(argv[0], "name the file to write, as in -o model.glb");
    return export_file(&request, &arguments);
}
