// The sky with its sun, moon and stars; or, BY_SEA, the open sea.

uniform sampler2D u_soft_sky;
uniform float u_stars;
uniform vec3 u_sunlight, u_moon;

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

// As it is on the screen.
vec3 sky() {
    vec4 soft = textureLod(u_soft_sky, v_screen, 0.0);
#if NIGHT
    vec3 direction = normalize(v_direction);
    vec4 face = moon(direction);
    return tone_mapped(light_of(min(soft.rgb, 1.0)) + mix(starlight(direction), face.rgb, face.a) * (u_stars * soft.a));
#else
    float sunward = dot(v_direction, u_sun);
    float disc = clamp((sunward * abs(sunward) / dot(v_direction, v_direction) - 0.99976) / 0.00012, 0.0, 1.0);
    return mix(soft.rgb, min(u_sunlight * 0.4 + 0.75, 1.0), disc * soft.a * min(u_sunlight.r, step(0.0, v_direction.y)));
#endif
}

void main() {
#if BY_SEA
    vec3 color = tone_mapped(through_sea(vec3(0.0), normalize(v_direction), 1e4, 1.0));
#else
    vec3 color = sky();
#endif
    // A grain of noise breaks up the bands in smooth gradients.
    o_color = vec4(color + (dither() - 0.5) / 255.0, 1.0);
}
#endif
