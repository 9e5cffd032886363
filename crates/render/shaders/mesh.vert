// Meshes, alone or once for each tree.

#if Flat
#define SHADED flat
#else
#define SHADED
#endif

uniform mat4 u_model;
uniform mat3 u_normals;
uniform vec4 u_color;

#if Dot
const vec3 position = vec3(0.0, 0.5, 0.0);
const vec3 normal = vec3(0.0, 0.0, 1.0);
const vec4 color = vec4(1.0);
uniform float u_width;
uniform vec2 u_half_picture;
flat out vec4 v_stretch_shift;
flat out vec4 v_level;
#else
in vec3 position, normal;
in vec2 uv;
in vec4 color;
out vec2 v_uv;
#endif

#if Instanced
in vec4 foot_height;
in vec3 yaw_tint_shade;
uniform vec3 u_eye;
uniform vec4 u_dissolve;
uniform vec2 u_shrink;
uniform float u_sway, u_focal;
uniform float u_texels;  // To a tree's height.
uniform mat3 u_atlas;
uniform bool u_faces_eye;
#endif

SHADED out vec4 v_color;
out vec3 v_position;
#if Dissolve
flat out vec2 v_shown;
#endif
#if Daylit && Instanced
out vec3 v_gain, v_black;
#elif Daylit
SHADED out vec3 v_normal;
#endif

void main() {
    vec3 local = position, facing = normal;
    v_color = color * u_color;
#if Instanced
    vec3 to_eye = u_eye - foot_height.xyz;
    float heights = length(to_eye) / foot_height.w;
    float height = foot_height.w * (1.0 - clamp(heights * u_shrink.x + u_shrink.y, 0.0, 1.0));
    // Straight overhead any turn will do, so long as it is a number.
    vec2 turn = normalize(to_eye.xz + vec2(0.0, 1e-6));
#if !Dot
    turn = u_faces_eye ? turn : vec2(sin(yaw_tint_shade.x), cos(yaw_tint_shade.x));
#endif
    mat2 yaw = mat2(turn.y, -turn.x, turn.x, turn.y);
    local.xz = yaw * local.xz;
    facing.xz = yaw * facing.xz;
#if Daylit && !Dot
    // Gusts roll across the ground, and twigs flutter. Each rate repeats with the clock.
    float phase = (foot_height.x + foot_height.z) * 0.09817;
    float gust = sin(u_seconds * 1.17810 + phase + yaw_tint_shade.x * 0.3) + 0.4 * sin(u_seconds * 3.14159 + yaw_tint_shade.x * 7.0 + dot(position, vec3(9.0)));
    local.xz += vec2(0.8, 0.6) * (gust * u_sway * u_wind * position.y * position.y);
#endif
    local = foot_height.xyz + local * height;
    v_color.rgb *= 1.0 + yaw_tint_shade.y * vec3(0.26, 0.18, 0.08);
#if Dissolve
    v_shown = heights * u_dissolve.xz + u_dissolve.yw;
#endif
#endif

    v_position = (u_model * vec4(local, 1.0)).xyz;
    gl_Position = u_to_clip * vec4(v_position, 1.0);
#if Instanced
    vec4 middle = u_model * vec4(foot_height.xyz + vec3(0.0, 0.5 * height, 0.0), 1.0);
    float pixels = height * length(u_model[1].xyz) * u_focal / (u_to_clip * middle).w;
#endif
#if LevelPerTree
#define in_level(uv) atlas_place(u_atlas, floatBitsToInt(u_texels / abs(pixels)), 0.0, false, uv)
#else
#define in_level(uv) uv
#endif
#if Dot
    // The picture fills the middle of the point, and is shorter when seen from above.
    v_level = vec4(in_level(vec2(0.5)), in_level(vec2(1.0)) - in_level(vec2(0.0)));
    // Of two crossed cards, the one that is turned more to the eye gives the outline.
    vec2 aslant = abs(mat2(turn, -turn.y, turn.x) * vec2(-sin(yaw_tint_shade.x), cos(yaw_tint_shade.x)));
    float width = u_faces_eye ? u_width : u_width * max(aslant.x, aslant.y);
    width *= u_to_clip[3].w > 0.0 ? 1.0 : clamp(length(v_position.xz) / gl_Position.w, 1.0, 2.0);  // Perspective widens things at the sides.
    vec2 size = max(pixels * vec2(width, max(length(to_eye.xz) / length(to_eye), 0.3)), 1.0);
    gl_PointSize = max(size.x, size.y);
    // A point is dropped once its middle leaves the picture, so it waits at the edge while its tree slides off.
    vec2 place = gl_Position.xy / gl_Position.w, kept = clamp(place, -0.9999, 0.9999);
    vec2 shift = (kept - place) * u_half_picture / size;
    gl_Position.xy = max(abs(shift.x), abs(shift.y)) < 0.5 ? kept * gl_Position.w : gl_Position.xy;
    v_stretch_shift = vec4(gl_PointSize / size, shift.x, -shift.y);
#else
    v_uv = in_level(uv);
#endif

#if Lit
    v_color.rgb = min(v_color.rgb * lamplight(v_position, normalize(u_normals * facing)), 1.0);
#elif Daylit && Instanced
    // Plants are lit at their vertices, since their pixels are many. Light wraps round and through leaves.
    float metres = length(v_position);
    vec3 direction = v_position / metres;
#if Dot
    facing = vec3(0.0, 0.75, 0.0) - direction * 0.65;
#endif
    facing = normalize(u_normals * facing);
    float through = max(dot(direction, u_sun), 0.0);
    float sun = max(dot(facing, u_sun) * 0.72 + 0.28, 0.0) + 0.3 * through * through * through * min(u_sway * 1e3, 1.0);
    // Stepping towards the sun passes the plant's own shadow.
    sun *= 0.12 + 0.88 * unshadowed(v_position + u_sun * (height * (0.1 + 0.3 * position.y)), metres);
    float clear = clearness_on_land(v_position, metres);
    vec3 light = (u_sunlight * sun * (1.0 - yaw_tint_shade.z) + ambient_light(facing) * 1.15) * clear * v_color.rgb * v_color.rgb;
    // On screen, a texel's colour is close to the straight line through a dark one's and a light one's.
    vec3 haze = haze_color(direction) * (1.0 - clear);
    vec3 dark = developed(light * (0.2 * 0.2) + haze), bright = developed(light * (0.55 * 0.55) + haze);
    v_gain = (bright - dark) / (0.55 - 0.2);
    v_black = dark - 0.2 * v_gain;
#elif Daylit
    v_normal = u_normals * facing;
#endif
}
