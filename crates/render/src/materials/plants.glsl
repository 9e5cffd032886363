// A mesh 1 tall, once for each plant.

SHADED VARYING vec4 v_color;
VARYING vec3 v_position;
#if AS_DOT
flat VARYING vec2 v_stretch, v_shift;
flat VARYING vec2 v_picture_middle, v_picture_size;
#else
VARYING vec2 v_uv;
#endif
#if DISSOLVES
flat VARYING float v_appeared, v_dissolved;
#endif
#if DAYLIT
VARYING vec3 v_gain, v_black;
#endif

#ifdef VERTEX
uniform mat4 u_model;
uniform mat3 u_normals;
uniform vec3 u_eye;  // In the forest's space.
uniform vec2 u_appearing, u_dissolving, u_shrinking;  // Lines over the distance in heights.
uniform float u_sway, u_width, u_leafiness;
uniform bool u_faces_eye;

in vec4 foot_height;
in vec3 yaw_tint_shade;
#define foot foot_height.xyz
#define yaw yaw_tint_shade.x
#define tint yaw_tint_shade.y
#define shade yaw_tint_shade.z

#if AS_DOT
const vec3 position = vec3(0.0, 0.5, 0.0);
const vec3 normal = vec3(0.0, 0.0, 1.0);
const vec4 color = vec4(1.0);

// The picture fills the middle of the point, and is shorter when seen from above.
void shape_dot(vec3 to_eye, vec2 turn, float pixels) {
    v_picture_middle = texture_place(vec2(0.5), pixels);
    v_picture_size = texture_place(vec2(1.0), pixels) - texture_place(vec2(0.0), pixels);
    // Of two crossed cards, the one that is turned more to the eye gives the outline.
    vec2 aslant = abs(mat2(turn, -turn.y, turn.x) * vec2(-sin(yaw), cos(yaw)));
    float width = u_faces_eye ? u_width : u_width * max(aslant.x, aslant.y);
    // Perspective widens things at the sides.
    width *= IS_PARALLEL ? 1.0 : clamp(length(v_position.xz) / gl_Position.w, 1.0, 2.0);
    vec2 size = max(pixels * vec2(width, max(length(to_eye.xz) / length(to_eye), 0.3)), 1.0);
    gl_PointSize = max(size.x, size.y);
    // A point is dropped once its middle leaves the picture, so it waits at the edge while its tree slides off.
    vec2 place = gl_Position.xy / gl_Position.w, kept = clamp(place, -0.9999, 0.9999);
    vec2 shift = (kept - place) * u_half_picture / size;
    gl_Position.xy = max(abs(shift.x), abs(shift.y)) < 0.5 ? kept * gl_Position.w : gl_Position.xy;
    v_stretch = gl_PointSize / size;
    v_shift = vec2(shift.x, -shift.y);
}
#else
in vec3 position, normal;
in vec2 uv;
in vec4 color;
#endif

#if DAYLIT
// Gusts roll across the ground, and twigs flutter. Each rate repeats with the clock.
vec2 swayed() {
    float phase = (foot.x + foot.z) * 0.09817;
    float gust = sin(u_seconds * 1.17810 + phase + yaw * 0.3) + 0.4 * sin(u_seconds * 3.14159 + yaw * 7.0 + dot(position, vec3(9.0)));
    return vec2(0.8, 0.6) * (gust * u_sway * u_wind * position.y * position.y);
}

// Plants are lit at their vertices, since their pixels are many. Light wraps round and through leaves.
void light_in_daylight(vec3 facing, float height) {
    float metres = length(v_position);
    vec3 direction = v_position / metres;
#if AS_DOT
    facing = vec3(0.0, 0.75, 0.0) - direction * 0.65;
#endif
    facing = normalize(u_normals * facing);
    float through = max(dot(direction, u_key_direction), 0.0);
    // What comes through a leaf is yellower than what it reflects.
    vec3 glow = vec3(0.7, 0.62, 0.16) * (through * through * through * min(u_sway * 1e3, 1.0) * u_leafiness);
    vec3 sun = max(dot(facing, u_key_direction) * 0.8 + 0.22, 0.0) + glow;
    // Stepping towards the sun passes the plant's own shadow.
    vec3 clear_of_itself = v_position + u_key_direction * (height * (0.1 + 0.3 * position.y));
    // Past the shadow map, a tree's neighbours still shade its lower half.
    sun *= mix(0.3 + 0.7 * position.y, 1.0, shadow_reach(metres));
    sun *= 0.12 + 0.88 * unshadowed(shadow_place(clear_of_itself), vec3(0.0), metres);
    vec3 light = u_key_light * sun * ((1.0 - shade) * unclouded(v_position)) + ambient_light(facing) * 1.1;
#if LAMPLIT
    for (uvec2 lamps = u_lamp_set; lamps != uvec2(0u);) {
        vec3 towards;
        vec3 shine = next_lamp(lamps, v_position, towards);
        light += shine * (dot(facing, towards) * 0.35 + 0.55);
    }
#endif
    vec3 hazy = hazy_share(clearness(v_position, metres));
    light *= (1.0 - hazy) * v_color.rgb * v_color.rgb;
    // On screen, a texel's colour is close to the straight line through a dark one's and a light one's.
    vec3 haze = haze_color(direction) * hazy;
    vec3 dark = tone_mapped(light * (0.16 * 0.16) + haze), bright = tone_mapped(light * (0.5 * 0.5) + haze);
    v_gain = (bright - dark) / (0.5 - 0.16);
    v_black = dark - 0.16 * v_gain;
}
#endif

void main() {
    vec3 to_eye = u_eye - foot;
    float heights = length(to_eye) / foot_height.w;
    float height = foot_height.w * (1.0 - clamp(heights * u_shrinking.x + u_shrinking.y, 0.0, 1.0));
#if DISSOLVES
    v_appeared = heights * u_appearing.x + u_appearing.y;
    v_dissolved = heights * u_dissolving.x + u_dissolving.y;
#endif

    // Straight overhead any turn will do, so long as it is a number.
    vec2 turn = normalize(to_eye.xz + vec2(0.0, 1e-6));
#if !AS_DOT
    turn = u_faces_eye ? turn : vec2(sin(yaw), cos(yaw));
#endif
    mat2 turning = mat2(turn.y, -turn.x, turn.x, turn.y);
    vec3 local = position, facing = normal;
    local.xz = turning * local.xz;
    facing.xz = turning * facing.xz;
#if DAYLIT && !AS_DOT
    local.xz += swayed();
#endif
    v_position = (u_model * vec4(foot + local * height, 1.0)).xyz;
    gl_Position = u_to_clip * vec4(v_position, 1.0);

    vec4 middle = u_model * vec4(foot + vec3(0.0, 0.5 * height, 0.0), 1.0);
    float pixels = height * length(u_model[1].xyz) * u_focal / (u_to_clip * middle).w;
#if AS_DOT
    shape_dot(to_eye, turn, pixels);
#else
    v_uv = texture_place(uv, pixels);
#endif

    v_color = color * u_color;
    v_color.rgb *= 1.0 + tint * vec3(0.26, 0.18, 0.08);
#if LIT_BY_NODES
    v_color.rgb = min(v_color.rgb * node_light(v_position, normalize(u_normals * facing)), 1.0);
#elif DAYLIT
    light_in_daylight(facing, height);
#endif
}
#else
void main() {
    bool is_hidden = false;
#if AS_DOT
    vec2 off_middle = (gl_PointCoord - 0.5) * v_stretch + v_shift;
    vec2 v_uv = v_picture_middle + v_picture_size * off_middle;
    is_hidden = max(abs(off_middle.x), abs(off_middle.y)) > 0.5;
#endif
#if BARE
    vec4 color = with_texel(vec4(1.0), texel_at(v_uv));
    is_hidden = is_hidden || color.a < 0.4999;
#else
#if DAYLIT
    vec4 color = with_texel(vec4(1.0, 1.0, 1.0, v_color.a), texel_at(v_uv));
    color.rgb = mix(color.rgb, vec3(dot(color.rgb, LUMA)), 0.09) * v_gain + v_black;
#else
    vec4 color = with_texel(v_color, texel_at(v_uv));
#endif
#if CUT_OUT
    is_hidden = is_hidden || color.a < u_threshold;
#endif
#endif
#if DISSOLVES
    // Two tiers share out the pixels: each shows where the other does not.
    float lot = dither();
    is_hidden = is_hidden || lot >= v_appeared || lot < v_dissolved;
#endif
#if AS_DOT || CUT_OUT || DISSOLVES
    if (is_hidden) discard;
#endif
    o_color = vec4(fogged(color.rgb, v_position), color.a);
}
#endif
