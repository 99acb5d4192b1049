// Loads in a crowd, and what becomes of them under a budget.
#include "base/sandbox.h"

#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "catalog/stock.h"

static const struct stage_listener nobody;

// One triangle, with a texture of 4 MiB, which is enough for the disk cache to take it.
static void write_product(const char *path)
{
    static uint8_t texels[1024 * 1024][4];
    struct error err;
    if (access("skin.png", F_OK) != 0)
        expect_ok(image_write(&(struct image){1024, 1024, IMAGE_RGBA8, texels}, "skin.png", &err),
                  &err);
    sandbox_write(
        path,
        "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0]}],"
        " \"nodes\": [{\"mesh\": 0}], \"images\": [{\"uri\": \"skin.png\"}],"
        " \"textures\": [{\"source\": 0}], \"materials\": [{\"emissiveTexture\": {\"index\": 0}}],"
        " \"meshes\": [{\"primitives\": [{\"material\": 0,"
        "   \"attributes\": {\"POSITION\": 0, \"TEXCOORD_0\": 1}}]}],"
        " \"accessors\": [{\"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\","
        "   \"min\": [0, 0, 0], \"max\": [0, 0, 0]},"
        "  {\"componentType\": 5126, \"count\": 3, \"type\": \"VEC2\"}]}");
}

static struct catalog *open_catalog(struct catalog_options options)
{
    struct error err;
    struct catalog *catalog = catalog_create_with((const char *[]){"."}, 1, options, &err);
    expect_ok(catalog, &err);
    return catalog;
}

struct found {
    uint64_t identity;
    bool is_mapped;
};

static struct found load(struct catalog *catalog, const char *name)
{
    struct error err;
    const struct scene *scene = catalog_scene(catalog, name, nobody, &err);
    expect_ok(scene, &err);
    struct found found = {catalog_identity(scene), scene->mapping.data != NULL};
    cache_release(scene);
    return found;
}

TEST(an_evicted_scene_comes_back_from_the_disk_cache_as_the_same_one)
{
    write_product("a.gltf");
    write_product("b.gltf");
    struct catalog *catalog =
        open_catalog((struct catalog_options){".data", 64, .memory_limit_mib = 1});
    struct found built = load(catalog, "a");
    stock_evict_all(catalog);
    struct found mapped = load(catalog, "a");
    assert_true(!built.is_mapped && mapped.is_mapped);
    assert_int_equal(mapped.identity, built.identity);
    assert_false(load(catalog, "b").is_mapped);
    stock_evict_all(catalog);
    write_product("a.gltf");
    struct found rewritten = load(catalog, "a");
    assert_true(!rewritten.is_mapped && rewritten.identity == built.identity);
    stock_evict_all(catalog);
    struct scene_memory memory = catalog_memory(catalog);
    assert_true(memory.loads == 4 && memory.evictions == 4 && memory.budget_bytes == 1 << 20);
    catalog_destroy(catalog);
}

TEST(only_the_default_budget_follows_the_smallest_device)
{
    for (uint32_t limit_mib = 0; limit_mib <= 100; limit_mib += 100) {
        write_product("a.gltf");
        struct catalog *catalog =
            open_catalog((struct catalog_options){.memory_limit_mib = limit_mib});
        catalog_add_device(catalog, 20 << 20, false);
        catalog_add_device(catalog, 60 << 20, false);
        assert_int_equal(catalog_memory(catalog).budget_bytes >> 20, limit_mib ? limit_mib : 10);
        catalog_destroy(catalog);
    }
}

struct stampede {
    struct catalog *catalog;
    sem_t reading, building, may_build;
    atomic_uint next, loaded_count;
};

static void hold_up_building(void *context, const char *stage)
{
    struct stampede *stampede = context;
    bool is_building = strcmp(stage, "building") == 0;
    sem_post(is_building ? &stampede->building : &stampede->reading);
    if (is_building)
        sem_wait(&stampede->may_build);
}

static void *load_next(void *context)
{
    struct stampede *stampede = context;
    struct error err;
    char **names = catalog_names(stampede->catalog, ASSET_MODEL, &err);
    const char *name = names[++stampede->next];
    const struct scene *scene = catalog_scene(
        stampede->catalog, name, (struct stage_listener){hold_up_building, stampede}, &err);
    stampede->loaded_count += scene != NULL;
    cache_release(scene);
    free(names);
    return NULL;
}

TEST(a_stampede_queues_and_holds_up_nothing_that_is_loaded)
{
    unsigned width = pool_core_count() < 8 ? 2 : pool_core_count() / 4, count = width + 3;
    for (unsigned i = 0; i <= count; i++) {
        char path[32];
        snprintf(path, sizeof path, "%u.gltf", i);
        write_product(path);
    }
    struct stampede stampede = {.catalog =
                                    open_catalog((struct catalog_options){.serves_clients = true})};
    sem_init(&stampede.reading, 0, 0);
    sem_init(&stampede.building, 0, 0);
    sem_init(&stampede.may_build, 0, 0);
    load(stampede.catalog, NULL);
    pthread_t *threads = calloc(count, sizeof *threads);
    for (unsigned i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, load_next, &stampede), 0);
    for (unsigned i = 0; i < count + width; i++)
        sem_wait(i < count ? &stampede.reading : &stampede.building);
    usleep(200000);
    assert_int_equal(sem_trywait(&stampede.building), -1);
    load(stampede.catalog, NULL);
    for (unsigned i = 0; i < count; i++)
        sem_post(&stampede.may_build);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(stampede.loaded_count, count);
    free(threads);
    catalog_destroy(stampede.catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(an_evicted_scene_comes_back_from_the_disk_cache_as_the_same_one),
        sandboxed_test(only_the_default_budget_follows_the_smallest_device),
        sandboxed_test(a_stampede_queues_and_holds_up_nothing_that_is_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
