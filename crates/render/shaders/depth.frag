// Each depth's four bytes as a colour, least first.

uniform sampler2D u_depth;

void main() {
    uint bits = floatBitsToUint(texelFetch(u_depth, ivec2(gl_FragCoord.xy), 0).r);
    o_color = vec4((uvec4(bits) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 255.0;
}
