#include "support/scratch.h"

#include <string.h>
#include <unistd.h>

#include "scene/gltf_fixture.h"
#include "scene/importers.h"
#include "scene/pose.h"
#include "scene/scene_flat.h"
#include "store/disk_cache.h"

static void add_to_summary(XXH3_state_t *hash, const struct pose *pose)
{
    for (uint32_t part = 0; part < pose->part_count; part++)
        for (uint32_t i = 0; i < pose->parts[part].primitive->triangle_count; i++) {
            struct pose_triangle triangle = pose_triangle(pose, part, i);
            XXH3_64bits_update(hash, &triangle, sizeof triangle);
        }
    XXH3_64bits_update(hash, pose->framing.center, sizeof pose->framing.center);
    XXH3_64bits_update(hash, &pose->framing.radius, sizeof pose->framing.radius);
}

// A hash of what the renderer and `inspect` read, at rest and within the first clip.
static uint64_t summary_of(const struct scene *scene)
{
    XXH3_state_t *hash = XXH3_createState();
    XXH3_64bits_reset(hash);
    cJSON *description = model_describe(&scene->model);
    char *text = cJSON_PrintUnformatted(description);
    XXH3_64bits_update(hash, text, strlen(text));
    free(text);
    cJSON_Delete(description);
    const struct geometry *geometry = &scene->geometry;
#define ADD(array, count) XXH3_64bits_update(hash, array, (size_t)(count) * sizeof *(array))
    ADD(geometry->vertices, geometry->vertex_count);
    ADD(geometry->indices, 3 * geometry->triangle_count);
    ADD(geometry->instances, geometry->instance_count);
    ADD(geometry->bvh_nodes, geometry->bvh_node_count);
    ADD(geometry->bvh_triangles, geometry->bvh_triangle_count);
    for (uint32_t i = 0; i < scene->model.image_count; i++) {
        const struct image *image = &scene->model.images[i];
        ADD((const uint32_t *)image->pixels, image->width * image->height);
    }
    struct pose_request clip = {.stage = NO_INDEX, .animation = 0, .time_s = 0.7};
    for (int plays = 0; plays <= (scene->model.animation_count > 0); plays++) {
        struct pose pose;
        struct error err;
        expect_ok(pose_create(&pose, scene, plays ? &clip : NULL, &err), &err);
        add_to_summary(hash, &pose);
        pose_destroy(&pose);
    }
    uint64_t summary = XXH3_64bits_digest(hash);
    XXH3_freeState(hash);
    return summary;
}

// The built scene is freed first, so the sanitizer reports any pointer that was not restored.
static void expect_round_trip(const char *path)
{
    struct disk_cache cache;
    struct model model;
    struct scene scene = {0};
    struct disk_entry entry = {path, .walk = scene_flatten, .object = &scene};
    struct error err;
    expect_ok(disk_cache_create(&cache, scratch_path("data").text, "scenes", 1 << 28, &err)
                  && model_read_noting(&model, path, &entry.sources, &err)
                  && scene_build(&scene, &model, &err) && disk_cache_write(&cache, &entry, &err),
              &err);
    uint64_t built = summary_of(&scene);
    scene_destroy(&scene);
    struct flat flat;
    assert_true(disk_cache_map(&flat, &cache, path, NULL));
    expect_ok(scene_restore(&scene, &flat, &err), &err);
    assert_int_equal(summary_of(&scene), built);
    scene_destroy(&scene);
    sources_destroy(&entry.sources);
    disk_cache_destroy(&cache);
}

TEST(a_restored_scene_equals_the_built_one)
{
    expect_round_trip(fixture_save(fixture_document(NULL, NO_BYTES)).text);
    static const char *const samples[] = {
        "models/features/SimpleSkin.gltf",
        "models/features/MorphPrimitivesTest.glb",
        "models/features/MultiUVTest.glb",
        "models/features/VertexColorTest.glb",
        "models/features/Fox.glb",
        "models/features/MultipleScenes.gltf",
        "models/features/AnimatedMorphCube-quantized/AnimatedMorphCube.gltf",
        "models/features/SimpleInstancing.glb",
        "models/features/Cameras.gltf",
        "models/features/PunctualLights.glb",
        "models/features/MeshPrimitiveModes.gltf",
        "models/products/SheenChair/SheenChair.gltf",
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        expect_round_trip(data_path(samples[i]).text);
}

// Of the plain file, with its buffer named so.
static struct sources sources_with_uri(const char *uri)
{
    char changes[128];
    snprintf(changes, sizeof changes, "{'/buffers/0/uri': '%s'}", uri);
    struct path path = fixture_save(fixture_document(changes, NO_BYTES));
    struct sources sources = {0};
    struct model model;
    struct error err;
    model_read_noting(&model, path.text, &sources, &err);
    model_destroy(&model);
    assert_true(sources_unchanged(&sources));
    return sources;
}

static void expect_noticed(struct sources sources, const char *written)
{
    scratch_write(written, "", 0);
    assert_false(sources_unchanged(&sources));
    sources_destroy(&sources);
}

TEST(sources_cover_whatever_a_name_could_come_to)
{
    expect_noticed(sources_with_uri("square.bin"), "model/x.gltf");
    expect_noticed(sources_with_uri("square.bin"), "model/square.bin");
    expect_noticed(sources_with_uri("SQUARE.bin"), "model/square.bin");
    expect_noticed(sources_with_uri("SQUARE.bin"), "model/SQUARE.bin");
    expect_noticed(sources_with_uri("parts/missing.bin"), "model/Parts/Missing.bin");
    struct path link = scratch_path("model/link.bin");
    assert_int_equal(symlink("square.bin", link.text), 0);
    struct sources sources = sources_with_uri("link.bin");
    assert_true(unlink(link.text) == 0 && symlink("dot.png", link.text) == 0);
    assert_false(sources_unchanged(&sources));
    sources_destroy(&sources);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restored_scene_equals_the_built_one),
        cmocka_unit_test(sources_cover_whatever_a_name_could_come_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
