// A link is a camera path that has turned towards a light path's vertex, and waits for the `join`
// kernel. A path's first rough vertex carries most of the picture, so it has all of the job's links
// but link 0, which the later vertices compete for. Each holds one of its candidates, chosen in
// proportion to its worth.

// For each link, the worth of all of its candidates.
#define LINK_WORTHS(index) Vec4s(uint64_t(workspace_array(ARRAY_LINK_WORTHS))).at[index]

// The path's throughput is over the chosen candidate's worth.
void link_store(uint link, path p, uint slot)
{
    uint first = ARRAY_LINKS + 4u * link, index = p.next.tag.x;
    workspace_array(first).at[index] = uvec4(floatBitsToUint(p.next.origin), p.next.tag.y);
    workspace_array(first + 1u).at[index] = uvec4(floatBitsToUint(p.throughput), slot);
    ways_store(first + 2u, index, p.ways);
    media_store(first + 3u, index, p);
}

// The path has no direction yet.
bool link_load(uint link, uint index, out path p, out uint slot)
{
    float worth = LINK_WORTHS(index)[link];
    if (!(worth > 0.0))
        return false;
    uint first = ARRAY_LINKS + 4u * link;
    uvec4 a = workspace_array(first).at[index], b = workspace_array(first + 1u).at[index];
    uvec2 tag = uvec2(index, a.w);
    slot = b.w;
    p = path(ray(uintBitsToFloat(a.xyz), vec3(0.0), tag), worth * uintBitsToFloat(b.xyz), 0.0,
             vec2(0.0), NO_DIRECTION, 1.0, media_load(first + 3u, index, tag),
             ways_load(first + 2u, index));
    return max3(p.throughput) > 0.0;
}
