// Low-discrepancy samples: the first two Sobol dimensions, Owen-scrambled and shuffled anew for
// each use, so that uses are independent and each is stratified (Burley 2020).

// Wellons' "lowbias32" mixer.
uint hash(uint x)
{
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

uint hash_below(uint hashed, uint count)
{
    uint high, low;
    umulExtended(hashed, count, high, low);
    return high;
}

// Each output bit depends only on the input bits below it, which on reversed bits is an Owen
// scramble (Laine and Karras 2011, with Vegdahl's 2021 constants).
uint scramble(uint x, uint seed)
{
    x ^= x * 0x3d20adeau;
    x += seed;
    x *= (seed >> 16) | 1u;
    x ^= x * 0x05526c56u;
    return x ^ (x * 0x53a22864u);
}

struct sequence {
    uint seed;  // of the film, and well mixed
    uint pixel; // in tracing order
    uint index; // of the sample
};

// Permutes numbers so that each aligned run of a power of two stays one.
uint shuffle(uint number, uint seed)
{
    return bitfieldReverse(scramble(bitfieldReverse(number), seed));
}

// Both dimensions of a point, with their digits reversed. The second one's matrix is
// Pascal's triangle modulo 2, which factors into five steps.
uvec2 sobol_digits(uint x)
{
    uint y = x ^ ((x >> 1) & 0x55555555u);
    y ^= (y >> 2) & 0x33333333u;
    y ^= (y >> 4) & 0x0f0f0f0fu;
    y ^= (y >> 8) & 0x00ff00ffu;
    return uvec2(x, y ^ (y >> 16));
}

// A pixel's own scrambled and shuffled sequence, moved so that it begins at 0.
uvec2 digits_from_zero(uint index, uint seed)
{
    uvec2 digits = sobol_digits(shuffle(index, seed) ^ shuffle(0u, seed));
    uvec2 seeds = uvec2(hash(seed + 1u), hash(seed + 2u));
    return uvec2(scramble(digits.x, seeds.x) ^ scramble(0u, seeds.x),
                 scramble(digits.y, seeds.y) ^ scramble(0u, seeds.y));
}

// Uniform on [0, 1) squared. Different values of `use` give independent points.
//
// The pixels' first points form a sequence too, along a Z curve over the picture, so at low counts
// neighbours err in opposite ways: blue noise (Ahmed and Wonka 2020). If they also shared their
// scrambling, they would err alike at 4 samples.
vec2 sequence_point(sequence s, uint use)
{
    uint seed = hash(s.seed + use * 0x9e3779b9u);
    uint crossed = (s.pixel ^ (s.pixel >> 1)) & 2u;
    uvec2 first = sobol_digits(shuffle(s.pixel ^ (3u * crossed), seed));
    first = uvec2(scramble(first.x, hash(seed + 1u)), scramble(first.y, hash(seed + 2u)));
    uvec2 digits = first ^ digits_from_zero(s.index, hash(seed ^ s.pixel));
    return vec2(bitfieldReverse(digits) >> 8) * ROUNDING;
}

// The offset from a pixel's centre: a Gaussian a little narrower than a Blackman-Harris filter of
// width 1.5 (deviation 0.42), and cut off at the same radius.
const float FILTER_DEVIATION = 0.4;
const float FILTER_RADIUS = 1.5;

float filter_mass()
{
    return 1.0 - exp(-0.5 * square(FILTER_RADIUS / FILTER_DEVIATION));
}

vec2 filter_sample(vec2 u)
{
    float mass = filter_mass();
    return FILTER_DEVIATION * sqrt(max(-2.0 * log(1.0 - mass * u.x), 0.0)) * circle_point(u.y);
}

// One of the nine pixels whose filters may hold a place, in proportion to them. The weight is its
// filter's value over those odds.
ivec2 filter_choose(vec2 place, vec2 u, out float weight)
{
    vec2 offset = fract(place) - 0.5, values[3];
    [[unroll]] for (int i = 0; i < 3; i++) values[i] =
        exp(-0.5 / square(FILTER_DEVIATION) * (offset - float(i - 1)) * (offset - float(i - 1)));
    vec2 total = values[0] + values[1] + values[2];
    vec2 side = step(values[0], u * total) + step(values[0] + values[1], u * total) - 1.0;
    weight = distance(offset, side) < FILTER_RADIUS
                 ? total.x * total.y / (TWO_PI * square(FILTER_DEVIATION) * filter_mass())
                 : 0.0;
    return ivec2(floor(place) + side);
}
