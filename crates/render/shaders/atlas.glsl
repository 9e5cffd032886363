// Reads what atlas.rs lays out. The columns of an `atlas`, with sizes as shares of the whole, are:
// 0. the first level's pixels, less any oversampling; the last level
// 1. the first level's size; 1 if it repeats
// 2. a pixel's size; the distance between rows
//
// Each step waits on the one before, so as many as can be are done in integers: a float's bits grow
// as its logarithm does, 2²⁰ of them to each eighth of a level.

// The corner and size of the picture to use where a step on screen crosses `bits` pixels, as a float.
vec4 atlas_level(mat3 atlas, int bits, float row, bool blends) {
    bits = clamp(bits - 0x3f800000 + (blends ? 1 << 20 : 1 << 22), 0, int(atlas[0].z * 8388608.0));
    vec2 size = intBitsToFloat(floatBitsToInt(atlas[1].xy) - (bits & 0x7f800000));
    vec2 corner = vec2(float(bits >> 23) * (2.0 * atlas[2].x), (blends ? float(bits >> 20 & 7) : row) * atlas[2].z);
    return vec4(atlas[2].xy + vec2(2.0 * (atlas[1].x - size.x), 0.0) + corner, size);
}
