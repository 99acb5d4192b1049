#include "catalog/stock.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

const void *released(const void *loaded)
{
    cache_release(loaded);
    return loaded;
}

void expect_names(struct catalog *catalog, enum asset_kind kind, const char *wanted)
{
    struct error err;
    char joined[256] = "", **names = catalog_names(catalog, kind, &err);
    expect_ok(names, &err);
    for (char **name = names; *name; name++)
        snprintf(strchr(joined, 0), sizeof joined - strlen(joined), "%s;", *name);
    free(names);
    assert_string_equal(joined, wanted);
}

struct catalog *stock_open(struct catalog_options options)
{
    struct error err;
    mkdir("shop", 0777);
    options.data_folder = ".data";
    struct catalog *catalog = catalog_create_with((const char *[]){"shop"}, 1, options, &err);
    expect_ok(catalog, &err);
    return catalog;
}

struct text stock_model(int width, bool has_side_file)
{
    struct text model;
    snprintf(model.text, sizeof model.text,
             "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0]}],"
             " \"nodes\": [{\"mesh\": 0, \"scale\": [%g, 1, 1]}],"
             " \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
             " \"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3,"
             "   \"type\": \"VEC3\", \"min\": [0, 0, 0], \"max\": [2, 2, 0]}],"
             " \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"
             " \"buffers\": [{\"byteLength\": 36, \"uri\": \"%s\"}]}",
             width / 2.0,
             has_side_file ? "corners.bin"
                           : "data:application/octet-stream;base64,"
                             "AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAAEAAAAAA");
    return model;
}

void stock_write_corners(const char *path, float scale)
{
    float corners[] = {0, 0, 0, 2 * scale, 0, 0, 0, 2, 0};
    struct error err;
    sandbox_write(path, "");
    expect_ok(file_write(path, (struct bytes){(uint8_t *)corners, sizeof corners}, &err), &err);
}

void stock_write_image(const char *path, uint32_t width)
{
    uint8_t texels[4 * 8] = {0};
    struct error err;
    sandbox_write(path, "");
    expect_ok(image_write(&(struct image){width, 1, IMAGE_RGBA8, texels}, path, &err), &err);
}

int stock_width(struct catalog *catalog, const char *name)
{
    struct error err;
    const struct scene *scene = catalog_scene(catalog, name, (struct stage_listener){0}, &err);
    expect_ok(scene, &err);
    int width = (int)(2 * scene->origin[0] + 0.5);
    cache_release(scene);
    return width;
}

struct hash stock_hash(struct catalog *catalog, enum asset_kind kind, const char *name)
{
    struct hash hash;
    struct error err;
    expect_ok(catalog_hash(catalog, kind, name, &hash, &err), &err);
    return hash;
}

struct text stock_pin(const char *name, struct hash hash)
{
    struct text pinned;
    snprintf(pinned.text, sizeof pinned.text, "%s@%s", name, hash.text);
    return pinned;
}

void stock_evict_all(struct catalog *catalog)
{
    for (int ms = 0; catalog_memory(catalog).held_bytes && ms < 20000; ms++) {
        cache_budget_evict(catalog_budget(catalog), catalog, SIZE_MAX);
        usleep(1000);
    }
    assert_int_equal(catalog_memory(catalog).held_bytes, 0);
}

void stock_hear(void *text, enum asset_kind kind, const char *name)
{
    static const char *const nouns[] = {"model",   "environment", "image",
                                        "product", "library",     "LUT"};
    char *heard = ((struct text *)text)->text;
    snprintf(strchr(heard, 0), sizeof(struct text) - strlen(heard), "%s %s;", nouns[kind],
             name ? name : "(first)");
}

struct bytes stock_bytes(const char *text)
{
    return (struct bytes){(uint8_t *)text, strlen(text)};
}

struct upload *stock_send(struct catalog *catalog, struct bytes file)
{
    struct error err;
    struct upload *upload = upload_begin(catalog, file.size, &err);
    size_t half = file.size / 2;
    expect_ok(upload && upload_write(upload, (struct bytes){file.data, half}, &err)
                  && upload_write(upload, (struct bytes){file.data + half, file.size - half}, &err),
              &err);
    return upload;
}

struct hash stock_put_model(struct catalog *catalog, const char *name, int width)
{
    struct text model = stock_model(width, false);
    struct uploaded uploaded;
    struct error err;
    expect_ok(upload_commit(stock_send(catalog, stock_bytes(model.text)), ASSET_MODEL, name,
                            &uploaded, &err),
              &err);
    assert_string_equal(uploaded.name, name);
    assert_string_equal(uploaded.hash.text, hash_bytes(stock_bytes(model.text)).text);
    return uploaded.hash;
}
