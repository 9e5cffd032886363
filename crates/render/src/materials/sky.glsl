// The sky with its sun, moon, stars and clouds; or, BY_SEA, the open sea.

uniform sampler2D u_cloud_image;
uniform float u_stars, u_mist_overhead;
uniform vec3 u_sunlight, u_moon, u_belt;

#ifdef FRAGMENT
// One to each square of the sky's stereographic projection, which keeps them round. Most are too faint to see.
vec3 starlight(vec3 direction) {
    const float SQUARES = 70.0;
    float scale = SQUARES / (1.0 + abs(direction.y));
    vec2 place = direction.xz * scale + SQUARES;
    uint hash = (uint(place.x) * 1597334673u) ^ (uint(place.y) * 3812015801u);
    hash = (hash ^ (hash >> 15u)) * 2246822519u;
    hash ^= hash >> 13u;
    vec4 lot = vec4((uvec4(hash) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 255.0;
    float radius = min(1.3 * scale / u_focal, 0.25);
    float cover = max(1.0 - length(fract(place) - 0.25 - 0.5 * lot.xy) / radius, 0.0);
    float brightness = 0.004 / (1.004 - lot.z);
    return mix(vec3(1.0, 0.8, 0.6), vec3(0.7, 0.85, 1.2), lot.w) * (brightness * cover * 1.6 * smoothstep(0.02, 0.3, direction.y));
}

// The moon's face, and how much of this pixel it covers.
vec4 moon(vec3 direction) {
    const float RADIUS = 0.022;
    vec3 off = (direction - u_moon) / RADIUS;
    float maria = finest_noise_at(vec2(off.x - off.z, off.y + 0.5 * off.z) * 0.07 + 0.3).b;
    float cover = clamp((1.0 - length(off)) * RADIUS * u_focal, 0.0, 1.0) * step(0.0, direction.y);
    return vec4(vec3(1.0, 0.97, 0.88) * mix(0.45, 1.3, smoothstep(0.35, 0.6, maria)), cover);
}

vec3 sky(vec3 direction) {
    float belt = max(direction.y, 0.0) * (1.0 - direction.y) * (1.0 - direction.y) * 6.75;
    vec3 color = max(sky_color(direction) + u_belt * (belt * belt * (0.8 + 0.5 * dot(direction, u_sun))), 0.0);
    float halo = max(dot(direction, u_key_direction) * 12.0 - 11.0, 0.0);
    halo *= halo;
    halo *= halo;
    halo *= halo;
    float disc = smoothstep(0.99988, 0.99994, dot(direction, u_sun));
    color += (u_sunlight * (disc * 12.0) + u_key_light * (halo * (0.06 + 0.3 * halo * halo * halo))) * step(0.0, direction.y);
#if NIGHT
    vec4 face = moon(direction);
    color += mix(starlight(direction), face.rgb, face.a) * u_stars;
#endif

#if CLOUDED
    // The shares of the key light and of the sky's that the cloud sends this way, and how much it covers.
    vec4 drawn = textureLod(u_cloud_image, v_screen, 0.0);
    vec3 cloud = (u_skylight * 0.7 + u_horizon * 0.25) * drawn.g + u_key_light * (drawn.r * drawn.r * (0.8 + 1.2 * halo));
#if NIGHT
    // The night's light on the ground is brighter than life, so that one can see to walk.
    cloud *= 1.0 - 0.7 * u_stars;
#endif
    float low = 1.0 - smoothstep(0.0, 0.2, direction.y);
    color = mix(color, cloud, smoothstep(0.08, 0.92, drawn.a) * (1.0 - low * low));
#endif
    return mix(haze_color(direction), color, exp2(-u_mist_overhead / max(direction.y, 0.004)));
}

void main() {
    vec3 direction = normalize(v_direction);
#if BY_SEA
    vec3 color = through_sea(vec3(0.0), direction, 1e4, 1.0);
#else
    vec3 color = sky(direction);
#endif
    // A grain of noise breaks up the bands in smooth gradients.
    o_color = vec4(tone_mapped(color) + (dither() - 0.5) / 255.0, 1.0);
}
#endif
