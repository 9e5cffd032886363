// Sun, sky, shadows and haze, in linear light. Stored colours are taken as its square root.

#if Daylit
uniform vec3 u_sun, u_sunlight, u_skylight, u_zenith, u_horizon, u_glow;
uniform vec2 u_haze;   // Halvings per metre of air; 1 / the width of the mist at the map's edge.
uniform vec4 u_edges;  // The map's west, north, east and south.
uniform vec3 u_place;  // The eye, within the period of all patterns.
uniform float u_seconds, u_wind;

vec3 haze_color(vec3 direction) {
    float sunward = dot(direction, u_sun) * 0.5 + 0.5;
    sunward *= sunward;
    sunward *= sunward;
    return u_horizon + u_glow * (sunward * sunward);
}

vec3 sky_color(vec3 direction) {
    float low = 1.0 - max(direction.y, 0.0);
    low *= low;
    return mix(u_zenith, haze_color(direction), low * (0.25 + 0.75 * low * low));
}

// 0 at the map's edge, and 1 well inside it.
float inland(vec3 position) {
    vec2 margin = min(position.xz - u_edges.xy, u_edges.zw - position.xz);
    return clamp(min(margin.x, margin.y) * u_haze.y, 0.0, 1.0);
}

// The share of a surface that shows through the air.
float clearness(float metres) {
    return exp2(-metres * u_haze.x);
}

// The same, with the mist that hides the map's edge. It clears round anyone who walks there.
float clearness_on_land(vec3 position, float metres) {
    float mist = (1.0 - smoothstep(0.0, 1.0, inland(position))) * smoothstep(0.1, 1.5, metres * u_haze.y);
    return clearness(metres) * (1.0 - mist);
}

// Light from the sky above, and back up from the ground.
vec3 ambient_light(vec3 normal) {
    vec3 bounce = (u_sunlight * max(u_sun.y, 0.0) + u_skylight) * vec3(0.11, 0.11, 0.06);
    return mix(bounce, u_skylight, normal.y * 0.5 + 0.5);
}

uniform float u_shadow_range;

// 1 where the shadow map holds, falling to 0 before its edge.
float shadow_reach(float metres) {
    return clamp((u_shadow_range * 0.85 - metres) * 4.0 / max(u_shadow_range, 1.0), 0.0, 1.0);
}

#if Shadowed
uniform sampler2DShadow u_shadow_map;
uniform mat4 u_to_shadow;

float unshadowed(vec3 position, float metres) {
    return mix(1.0, textureLod(u_shadow_map, (u_to_shadow * vec4(position, 1.0)).xyz, 0.0), shadow_reach(metres));
}
#else
#define unshadowed(position, metres) 1.0
#endif

const vec3 LUMA = vec3(0.3, 0.55, 0.15);

// Rolls highlights off, and encodes for the screen.
vec3 developed(vec3 light) {
    light = mix(light, vec3(dot(light, LUMA)), 0.08);
    vec3 exposed = light * (1.0 + light) * 1.1;
    return sqrt(exposed / (1.0 + exposed));
}
#endif
