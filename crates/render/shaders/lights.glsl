// Light nodes. Positions are offsets from the eye, in the world's axes, as in every shader here.

uniform mat4 u_to_clip;

#if Lit
uniform vec3 u_ambient;
// Columns: the colour; the way back along its axis, and its cone's cosine; its place, and 1 / range^2.
// Directional lights come first. They are not an array, since glium panics on an array of one.
uniform mat4 u_light0, u_light1, u_light2, u_light3, u_light4, u_light5, u_light6, u_light7;

// The number is a constant, so only one branch is compiled.
vec3 one_light(int number, mat4 light, vec3 position, vec3 normal) {
    if (number >= Lights) return vec3(0.0);
    if (number < Suns) return light[0].rgb * max(dot(normal, light[1].xyz), 0.0);
    vec3 way = light[2].xyz - position;
    vec3 towards = normalize(way);
    float cone = clamp((dot(towards, light[1].xyz) - light[1].w) * 50.0, 0.0, 1.0);
    return light[0].rgb * max(dot(normal, towards), 0.0) * cone / (1.0 + dot(way, way) * light[2].w);
}

vec3 lamplight(vec3 position, vec3 normal) {
    vec3 light = u_ambient + one_light(0, u_light0, position, normal);
#if Lights > 1
    light += one_light(1, u_light1, position, normal) + one_light(2, u_light2, position, normal)
        + one_light(3, u_light3, position, normal) + one_light(4, u_light4, position, normal)
        + one_light(5, u_light5, position, normal) + one_light(6, u_light6, position, normal)
        + one_light(7, u_light7, position, normal);
#endif
    return light;
}

// The light at a point of terrain, in cells, from what sunlit.rs bakes. A power of two scales
// exactly, so the sampler and the shader agree on the cell.
float sunlit(sampler2D baked, vec2 cell) {
    vec4 corners = textureLod(baked, cell / 128.0, 0.0);
    vec2 across = cell - floor(cell), sides = mix(corners.xy, corners.zw, across.y);
    return mix(sides.x, sides.y, across.x);
}
#endif
