// A lake or a river. Its ripples are carried by the flow in two phases that fade in and out, as in Vlachos, "Water Flow
// in Portal 2" (SIGGRAPH 2010).

uniform float u_murk;  // Halvings per metre.

#ifdef FRAGMENT
void main() {
    float depth = max(v_second_uv.x, 0.0);
    float metres = length(v_position);
    vec3 direction = v_position / metres;
    float hidden = 1.0 - exp2(-depth * u_murk * (1.6 + 1.0 / (0.3 + 0.7 * abs(direction.y))));
    // From below, there is no water behind its surface.
    hidden = gl_FrontFacing ? hidden : 0.0;
    float shore = clamp(depth * 9.0, 0.0, 1.0);
#if DAYLIT
    const float PERIOD = 2.0;
    vec2 flow = v_uv;
    float speed = length(flow);
    vec2 place = (v_position.xz + u_place.xz) / 16.0;
    Footprint footprint = footprint_of(dFdx(place), dFdy(place));
    vec2 phases = fract(u_seconds / PERIOD + vec2(0.0, 0.5));
    vec2 shift = flow * (PERIOD / 16.0);
    vec2 drift = u_seconds * vec2(1.0 / 128.0, 1.0 / 256.0);
    vec4 first = noise_within(place + drift - shift * (phases.x - 0.5), footprint) - 0.5;
    vec4 second = noise_within(place - drift - shift * (phases.y - 0.5) + 0.37, footprint) - 0.5;
    float share = mix(0.5, abs(2.0 * phases.x - 1.0), min(speed * 4.0, 1.0));
    vec4 ripple = mix(first, second, share) * inversesqrt(share * share + (1.0 - share) * (1.0 - share));
    vec3 normal = normalize(vec3(ripple.r, (16.0 - 3.3 * u_wind) / (1.0 + 6.0 * speed), ripple.g));

    vec3 mirrored = reflect(direction, normal);
#if MIRRORED
    mirrored.y = abs(mirrored.y);
    vec3 steadied = mix(vec3(direction.x, abs(direction.y), direction.z), mirrored, 0.3);
#else
    mirrored.y = abs(mirrored.y) + 0.1;
    vec3 steadied = mirrored;
#endif
    float grazing = 1.0 - clamp(abs(dot(direction, normal)) + 0.04, 0.0, 1.0);
    float fresnel = 0.03 + 0.6 * grazing * grazing * grazing * grazing * grazing;
    vec3 off_sun = (normalize(mirrored) - u_key_direction) * vec3(14.0, 5.0, 14.0);
    float glint = 1.0 / (1.0 + dot(off_sun, off_sun));
    float sun = v_sun * unclouded(v_position) * unshadowed(shadow_place(v_position), vec3(0.0), metres);
    vec3 on_surface = mix(u_skylight, u_level_light, sun) + lamplight(v_position, normal);
    // Flecks ride on a current, and rapids are white.
    float foam = clamp((ripple.a + ripple.g) * 3.0 + speed * 1.0 - 1.9 + 0.8 * speed * clamp(1.0 - depth * 3.0, 0.0, 1.0), 0.0, 0.75) * min(speed * 2.0, 1.0);

    // Each layer covers a share of those under it. Their light is then divided by all that they cover.
    float alpha = 1.0 - (1.0 - hidden) * (1.0 - fresnel) * (1.0 - foam);
    // Ripples gather the light in the water, which shows the current from above too.
    float gathered = max(1.0 + (ripple.r - ripple.b) * (0.5 + 2.2 * min(speed, 1.0)), 0.3);
    vec3 light = mix(u_color.rgb * u_color.rgb * on_surface * (hidden * gathered), mirrored_in_water(steadied, v_level), fresnel);
    light = mix(light, 0.55 * on_surface, foam) + u_key_light * (glint * glint * sun * (0.3 + 3.0 * fresnel));
    vec3 color = tone_mapped(hazed(light / alpha, direction, clearness(v_position, metres)));
    o_color = vec4(color, alpha * shore * u_color.a);
#else
    o_color = vec4(fogged(mix(u_color.rgb, vec3(0.45, 0.62, 0.78), 0.45), v_position), max(hidden, 0.5) * shore * u_color.a);
#endif
}
#endif
