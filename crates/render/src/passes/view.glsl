// Positions are offsets from the eye, in the world's axes, in every shader.

uniform mat4 u_to_clip;
uniform float u_focal;  // Pixels that a metre spans at a depth of 1.
uniform vec2 u_half_picture;

#define IS_PARALLEL (vec3(u_to_clip[0].w, u_to_clip[1].w, u_to_clip[2].w) == vec3(0.0))

#ifdef FRAGMENT
out vec4 o_color;

// From 0 to 1, and far from its neighbours': Roberts' R2 sequence.
float dither() {
    return fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029)));
}
#endif
