// Light that light paths bring straight to the camera is added to a camera path's sums, by way of
// 64-bit fixed point. Integer sums need no lock, and do not depend on their order.

// Of the job's mean radiance.
const float SPLAT_STEP = 1.0 / 4194304.0;

// For radiance and then for the catcher, three channels of a low and a high word.
Uints splat_words(uint path_index)
{
    return Uints(uint64_t(workspace_array(ARRAY_SPLATS)) + 48ul * uint64_t(path_index));
}

void splats_clear(uint path_index)
{
    [[unroll]] for (uint i = 0u; i < 3u; i++) Uvec4s(uint64_t(splat_words(path_index))).at[i] =
        uvec4(0u);
}

void splat_add(uvec2 tag, vec3 light)
{
    Uints words = splat_words(tag.x);
    uint first = (tag.y & TAG_FROM_CATCHER) != 0u ? 6u : 0u;
    vec3 steps = clamp(light / JOB(tag).mean_radiance / SPLAT_STEP + 0.5, 0.0, 1e16);
    [[unroll]] for (uint c = 0u; c < 3u; c++)
    {
        uvec2 value = unpackUint2x32(uint64_t(steps[c]));
        uint carry;
        uaddCarry(atomicAdd(words.at[first + 2u * c], value.x), value.x, carry);
        if (value.y + carry != 0u)
            atomicAdd(words.at[first + 2u * c + 1u], value.y + carry);
    }
}

void splats_fold(uvec2 tag)
{
    Uvec4s words = Uvec4s(uint64_t(splat_words(tag.x)));
    uvec4 a = words.at[0], b = words.at[1], c = words.at[2];
    float step = SPLAT_STEP * JOB(tag).mean_radiance;
    if ((a | uvec4(b.xy, 0u, 0u)) != uvec4(0u))
        sums(PLANE_RADIANCE).at[tag.x].rgb +=
            step * (vec3(a.xz, b.x) + 4294967296.0 * vec3(a.yw, b.y));
    if (job_has(tag, JOB_CATCHER)) {
        sums(PLANE_LIT).at[tag.x].rgb += step * (vec3(b.z, c.xz) + 4294967296.0 * vec3(b.w, c.yw));
        sums(PLANE_UNSHADOWED).at[tag.x].w = 0.5 * JOB(tag).mean_radiance;
    }
}
