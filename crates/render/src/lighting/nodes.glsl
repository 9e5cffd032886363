struct NodeLight {
    vec3 color;
    vec3 back;  // Along its axis.
    float cone;  // The cosine of its angle.
    vec3 position;
    float falloff;  // 1 / range^2
};

uniform vec3 u_ambient;
uniform NodeLight u_lights[8];  // Directional ones come first.

vec3 node_light(vec3 position, vec3 normal) {
    vec3 sum = u_ambient;
    for (int at = 0; at < DIRECTIONAL_LIGHTS; at++) {
        sum += u_lights[at].color * max(dot(normal, u_lights[at].back), 0.0);
    }
    for (int at = DIRECTIONAL_LIGHTS; at < LIGHTS; at++) {
        vec3 way = u_lights[at].position - position;
        vec3 towards = normalize(way);
        float cone = clamp((dot(towards, u_lights[at].back) - u_lights[at].cone) * 50.0, 0.0, 1.0);
        sum += u_lights[at].color * max(dot(normal, towards), 0.0) * cone / (1.0 + dot(way, way) * u_lights[at].falloff);
    }
    return sum;
}
