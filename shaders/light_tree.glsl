// Choosing one of many lights by walking down a tree, by what each branch may bring to a point.
#include "lighting.h"

BUFFER(readonly, LightNodes, light_node, 16);

// A point to be lit. Light from behind its normal is of no use, unless that is zero.
struct receiver {
    vec3 position, normal;
};

// The normal is packed, so that a path can carry it to the light that it hits.
receiver receiver_at(vec3 position, uint normal)
{
    return receiver(position, normal == NO_DIRECTION ? vec3(0.0) : direction_unpack(normal));
}

vec2 angle_from_cosine(float cosine)
{
    return vec2(cosine, sqrt(max(1.0 - square(cosine), 0.0)));
}

// Angles are (cosine, sine). The first less the second, but no less than 0.
vec2 angle_reduce(vec2 a, vec2 b)
{
    return a.x >= b.x ? vec2(1.0, 0.0) : vec2(dot(a, b), a.y * b.x - a.x * b.y);
}

// Zero only where no light of the node can arrive.
float light_importance(light_node node, receiver r)
{
    vec3 offset = r.position - node.center;
    float distance2 = dot(offset, offset), radius2 = square(node.radius);
    if (distance2 <= radius2)
        return node.intensity / max(0.5 * (distance2 + radius2), 1e-30);
    vec3 away = offset * inversesqrt(distance2);
    vec2 subtended = angle_from_cosine(sqrt(radius2 / distance2)).yx;
    float leaving = angle_reduce(angle_reduce(angle_from_cosine(dot(node.axis, away)),
                                              angle_from_cosine(node.cos_spread)),
                                 subtended)
                        .x;
    float arriving = r.normal == vec3(0.0)
                         ? 1.0
                         : angle_reduce(angle_from_cosine(-dot(r.normal, away)), subtended).x;
    // The shading normal may lean towards a light that the triangle barely faces.
    return leaving < node.cos_reach || arriving < -1e-3
               ? 0.0
               : node.intensity * max(leaving, 1e-3) * max(arriving, 0.1) / distance2;
}

// Of taking each of two siblings; both 0 where neither matters.
vec2 sibling_odds(LightNodes nodes, uint first, receiver r)
{
    vec2 importance = min(
        vec2(light_importance(nodes.at[first], r), light_importance(nodes.at[first + 1u], r)), FAR);
    return importance / max(importance.x + importance.y, 1e-36);
}

// Returns the light. A probability of 0 says that there is none.
uint light_tree_sample(uint64_t tree, receiver r, float u, out float probability)
{
    LightNodes nodes = LightNodes(tree);
    uint link = nodes.at[LIGHT_ROOT].link;
    probability = 1.0;
    while (link < LIGHT_LEAF && probability > 0.0) {
        vec2 odds = sibling_odds(nodes, link, r);
        bool first = choose(u, odds.x);
        probability *= first ? odds.x : odds.y;
        link = nodes.at[first ? link : link + 1u].link;
    }
    return link - LIGHT_LEAF;
}

// `leaf` is the light's node, or 0 if it has none.
float light_tree_probability(uint64_t tree, receiver r, uint leaf)
{
    LightNodes nodes = LightNodes(tree);
    float probability = leaf != 0u ? 1.0 : 0.0;
    for (uint node = leaf; node > LIGHT_ROOT; node = nodes.at[node].parent)
        probability *= sibling_odds(nodes, node & ~1u, r)[node & 1u];
    return probability;
}

// By intensity alone, for light paths.
uint light_tree_sample_shares(uint64_t tree, float u)
{
    LightNodes nodes = LightNodes(tree);
    uint link = nodes.at[LIGHT_ROOT].link;
    while (link < LIGHT_LEAF) {
        float first = nodes.at[link].intensity;
        link =
            nodes.at[choose(u, first / (first + nodes.at[link + 1u].intensity)) ? link : link + 1u]
                .link;
    }
    return link - LIGHT_LEAF;
}

float light_tree_share(uint64_t tree, uint leaf)
{
    return LightNodes(tree).at[leaf].intensity / LightNodes(tree).at[LIGHT_ROOT].intensity;
}

// Steps to the next leaf whose sphere the ray meets. Start with `node` at 0; false at the end.
bool light_tree_next_crossed(uint64_t tree, vec3 origin, vec3 direction, inout uint node)
{
    LightNodes nodes = LightNodes(tree);
    for (bool skip = node != 0u, starts = !skip;; starts = false) {
        while (skip && node > LIGHT_ROOT && (node & 1u) != 0u)
            node = nodes.at[node].parent;
        if (skip && node == LIGHT_ROOT)
            return false;
        node = starts || skip ? node + 1u : nodes.at[node].link;
        vec3 offset = nodes.at[node].center - origin;
        skip =
            length(offset - max(dot(offset, direction), 0.0) * direction) >= nodes.at[node].radius;
        if (!skip && nodes.at[node].link >= LIGHT_LEAF)
            return true;
    }
}
