// Light nodes. Positions are offsets from the eye, in the world's axes, as in every shader here.

uniform mat4 u_to_clip;

#if Lit
uniform vec3 u_ambient;
#if Lights > 0
// Columns: the colour; the way back along its axis, and its cone's cosine; its place, and 1 / range².
// Directional lights come first.
uniform mat4 u_lights[Lights];
#endif

vec3 lamplight(vec3 position, vec3 normal) {
    vec3 light = u_ambient;
#if Lights > 0
    for (int i = 0; i < Suns; i++) {
        light += u_lights[i][0].rgb * max(dot(normal, u_lights[i][1].xyz), 0.0);
    }
    for (int i = Suns; i < Lights; i++) {
        vec3 way = u_lights[i][2].xyz - position;
        vec3 towards = normalize(way);
        float cone = clamp((dot(towards, u_lights[i][1].xyz) - u_lights[i][1].w) * 50.0, 0.0, 1.0);
        light += u_lights[i][0].rgb * max(dot(normal, towards), 0.0) * cone / (1.0 + dot(way, way) * u_lights[i][2].w);
    }
#endif
    return light;
}
#endif
