// Colours are premultiplied by alpha, so that one blend serves for smoke, which covers, and sparks, which only add.

VARYING vec4 v_color;
VARYING vec2 v_uv;
VARYING float v_clearance;  // Above the floor: 1 where it has fully faded in.

#ifdef VERTEX
uniform vec3 u_origin;
uniform vec2 u_grid;
uniform bool u_follows_motion, u_lies_flat;
uniform float u_own_light, u_sunlit;

in vec3 position;
in vec3 sprite_position, sprite_stretch;
in float sprite_radius, sprite_roll, sprite_clearance, sprite_variant;
in vec4 sprite_color;
in vec2 sprite_gradient;

// Pixels from its middle to its edge. A smaller sprite is drawn this large, and fainter, or it would twinkle.
const float LEAST_RADIUS = 0.9;

#if DAYLIT
// A cloud of specks is lit nearly all round, and most of all with the sun behind it.
vec3 light_on(vec3 place, vec3 normal, float metres) {
    float onward = max(dot(place, u_key_direction) / metres, 0.0);
    onward *= onward;
    float sun = u_sunlit * unclouded(place) * unshadowed(shadow_place(place), vec3(0.0), metres);
    vec3 light = mix(ambient_light(normal), u_skylight, 0.7);
    light += u_key_light * (sun * (0.42 + 0.3 * dot(normal, u_key_direction) + 0.5 * onward * onward));
#if LAMPLIT
    for (uvec2 lamps = u_lamp_set; lamps != uvec2(0u);) {
        vec3 towards;
        light += 0.35 * next_lamp(lamps, place, towards);
    }
#endif
    return light;
}
#endif

void main() {
    vec3 middle = u_origin + sprite_position;
    float metres = max(length(middle), 1e-3);
    vec3 right = normalize(vec3(u_to_clip[0].x, u_to_clip[1].x, u_to_clip[2].x));
    vec3 up = normalize(vec3(u_to_clip[0].y, u_to_clip[1].y, u_to_clip[2].y));
    bool is_parallel = IS_PARALLEL;
    vec3 to_eye = is_parallel ? cross(right, up) : -middle / metres;
    float depth = abs((u_to_clip * vec4(middle, 1.0)).w);
    float radius = max(sprite_radius, LEAST_RADIUS * depth / u_focal);

    vec2 turn = vec2(cos(sprite_roll), sin(sprite_roll));
    vec2 rolled = mat2(turn, -turn.y, turn.x) * position.xy * radius;
    vec3 offset = right * rolled.x + up * rolled.y;
    float half_length = 0.0;
    if (u_follows_motion) {
        vec3 seen = sprite_stretch - to_eye * dot(sprite_stretch, to_eye);
        vec3 ahead = normalize(seen + up * 1e-6);
        half_length = 0.5 * length(seen);
        offset = cross(ahead, to_eye) * (position.x * radius) + ahead * (position.y * (radius + half_length));
    }
    if (u_lies_flat) offset = vec3(rolled.x, dot(rolled, sprite_gradient) + 0.02, rolled.y);
    vec3 place = middle + offset;

    float alpha = sprite_color.a * u_color.a * sprite_radius * (sprite_radius + half_length) / (radius * (radius + half_length));
    // What is about to fill the picture fades away, which also bounds its cost.
    if (!is_parallel && !u_lies_flat) alpha *= smoothstep(1.2, 3.0, metres / max(radius, 0.15));
    gl_Position = u_to_clip * vec4(alpha > 0.0 ? place : middle, 1.0);

    vec3 color = sprite_color.rgb;
#if DAYLIT
    float clear = clearness(place, metres);
    vec3 light = color * color * light_on(place, normalize(offset / (radius + half_length) + to_eye * 0.7), metres);
    vec3 lit = tone_mapped(hazed(light, -to_eye, clear));
    float own = min(2.0 * u_own_light, 1.0);
    color = mix(lit, color, own);
    alpha *= mix(1.0, clear, own);
#endif
    v_color = vec4(color, 1.0 - u_own_light) * alpha;

    float variant = floor(sprite_variant * u_grid.x * u_grid.y);
    v_uv = (vec2(mod(variant, u_grid.x), floor(variant / u_grid.x)) + position.xy * vec2(0.5, -0.5) + 0.5) / u_grid;
    float clearance = min(sprite_clearance, 1e4) + offset.y - dot(offset.xz, sprite_gradient);
    v_clearance = u_lies_flat ? 1.0 : clearance / (0.5 * radius);
}
#else
void main() {
    vec4 texel = with_texel(vec4(1.0), texel_at(v_uv));
    o_color = v_color * vec4(texel.rgb, 1.0) * (texel.a * clamp(v_clearance, 0.0, 1.0));
}
#endif
