// Sun, sky and haze, in linear light. Stored colours are taken as its square root.

uniform vec3 u_key_direction, u_key_light;  // Of the sun, or at night the moon.
uniform vec3 u_sun;  // Towards it, even when it has set.
uniform vec3 u_skylight, u_level_light;  // On level ground: in shadow, and out of it.
uniform vec3 u_ambient_sideways, u_ambient_upwards;
uniform vec3 u_zenith, u_horizon, u_glow;
uniform float u_haze;  // Halvings per metre of air.
uniform float u_mist;  // 1 / the width of the mist at the map's edge.
uniform vec4 u_edges;  // The map's west, north, east and south.
uniform vec3 u_place;  // The eye, within the period of all patterns.
uniform float u_seconds, u_wind;
uniform vec2 u_shadow_fade;

const vec3 LUMA = vec3(0.3, 0.55, 0.15);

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
    return clamp(min(margin.x, margin.y) * u_mist, 0.0, 1.0);
}

// The share of a surface that shows through the air.
float clearness(float metres) {
    return exp2(-metres * u_haze);
}

// The same, with the mist that hides the map's edge. It clears round anyone who walks there.
float clearness_on_land(vec3 position, float metres) {
    float mist = (1.0 - smoothstep(0.0, 1.0, inland(position))) * smoothstep(0.1, 1.5, metres * u_mist);
    return clearness(metres) * (1.0 - mist);
}

// Light from the sky above, and back up from the ground.
vec3 ambient_light(vec3 normal) {
    return u_ambient_sideways + u_ambient_upwards * normal.y;
}

// 1 where the shadow map holds, falling to 0 before its edge.
float shadow_reach(float metres) {
    return clamp(metres * u_shadow_fade.x + u_shadow_fade.y, 0.0, 1.0);
}

// Rolls highlights off, and encodes for the screen.
vec3 tone_mapped(vec3 light) {
    light = light * 0.92 + dot(light, LUMA * 0.08);
    vec3 exposed = light + light * light;
    return sqrt(exposed / (exposed + 1.0 / 1.1));
}
