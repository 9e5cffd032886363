// Sun, sky and haze, in linear light. Stored colours are taken as its square root.

uniform vec3 u_key_direction, u_key_light;  // Of the sun, or at night the moon.
uniform vec3 u_sun;  // Towards it, even when it has set.
uniform vec3 u_skylight, u_level_light;  // On level ground: in shadow, and out of it.
uniform vec3 u_ambient_sideways, u_ambient_upwards;
uniform vec3 u_zenith, u_horizon, u_glow;
uniform float u_exposure, u_wetness;
uniform vec2 u_haze;  // Halvings per metre at the eye, and 1 / the metres over which that thins.
uniform vec2 u_mist;  // The terms of its mean along a line from the eye.
uniform float u_valley_floor;  // From the eye's height.
uniform float u_edge_fade;  // 1 / the width of the mist at the map's edge.
uniform vec4 u_edges;  // The map's west, north, east and south.
uniform vec4 u_cloud_place;  // Where the key light passes the clouds on its way to the eye, and the shift for a metre up.
uniform vec2 u_cloud_shade;  // The line from the clouds' noise to the share of that light that they stop.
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
    return clamp(min(margin.x, margin.y) * u_edge_fade, 0.0, 1.0);
}

// Halvings per metre, on average, from the eye to a point `height` above it. Haze thins as the square of the height, and
// mist as its cube, since those have means with no logarithm or special case.
float air_density(float height) {
    const float MIST_DEPTH = 150.0;
    float above = max(height - u_valley_floor, 0.0);
    float mist = 1.0 / (1.0 + above * (1.0 / MIST_DEPTH));
    return u_haze.x / (1.0 + above * u_haze.y) + mist * (u_mist.x + u_mist.y * mist);
}

// The share of a surface that shows through the mist at the map's edge. That clears round anyone who walks there.
float edge_clearness(vec3 position, float metres) {
    return 1.0 - (1.0 - smoothstep(0.0, 1.0, inland(position))) * smoothstep(0.1, 1.5, metres * u_edge_fade);
}

// The share of a surface that shows through the air.
float clearness(vec3 position, float metres) {
    return exp2(-metres * air_density(position.y)) * edge_clearness(position, metres);
}

// The share of each colour that is haze. Blue is scattered first, which sets each ridge off from the next.
vec3 hazy_share(float clear) {
    return (1.0 - clear) * (1.0 + clear * vec3(-0.4, -0.15, 0.2));
}

vec3 hazed(vec3 light, vec3 direction, float clear) {
    return mix(light, haze_color(direction), hazy_share(clear));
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
    light = (light * 0.94 + dot(light, LUMA * 0.06)) * u_exposure;
    vec3 exposed = light * (0.86 + 1.35 * light);
    return sqrt(exposed / (exposed + 1.0 / 1.1));
}

// Near enough the light that gave a colour on the screen.
vec3 light_of(vec3 color) {
    vec3 exposed = color * color / (1.1 * (1.004 - color * color));
    return (sqrt(0.86 * 0.86 + 4.0 * 1.35 * exposed) - 0.86) / (2.0 * 1.35 * u_exposure);
}

#if !MIRRORED
#define mirrored_in_water(direction, height) sky_color(direction)
#endif
