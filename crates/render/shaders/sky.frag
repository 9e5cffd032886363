// The sky with its sun and clouds, or else the open sea.

in vec3 v_direction;

uniform float u_clouds;

void main() {
    vec3 direction = normalize(v_direction);
#if Water
    vec3 color = u_water_level > 0.0 ? from_under_water(vec3(0.0), 1e4) : through_water(vec3(0.0), direction, 1e4, 1.0);
#else
    vec3 color = sky_color(direction);
    float sunward = dot(direction, u_sun);
    float halo = max(sunward * 12.0 - 11.0, 0.0);
    halo *= halo;
    halo *= halo;
    halo *= halo;
    color += u_sunlight * (smoothstep(0.99988, 0.99994, sunward) * 12.0 + halo * (0.06 + 0.3 * halo * halo * halo)) * step(0.0, direction.y);

    // One sheet of cloud. It is darker underneath where it is thick.
    vec2 sheet = direction.xz / (abs(direction.y) + 0.14) * 0.24 + vec2(u_seconds / 2048.0, 0.37);
    vec4 noise = finest_noise_at(sheet);
    float density = noise.b + (noise.r - 0.5) * 0.05 - (0.82 - 0.62 * u_clouds);
    float lit = clamp(1.0 + (noise.g - 0.5) * 0.12 - density * 2.3, 0.12, 1.0);
    vec3 cloud = u_skylight * 0.75 + u_horizon * 0.15 + u_sunlight * (lit * (0.42 + 0.5 * halo));
    float cover = smoothstep(0.0, 0.16, density) * smoothstep(0.015, 0.22, direction.y) * min(u_clouds * 20.0, 1.0);
    color = mix(color, cloud, cover);
#endif
    // A grain of noise breaks up the bands in smooth gradients.
    o_color = vec4(developed(color) + (fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029))) - 0.5) / 255.0, 1.0);
}
