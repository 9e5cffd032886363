in vec4 position_hem;

uniform mat4 u_model;
uniform vec4 u_paint_uv, u_texture_uv;  // Per metre, and at the origin.
uniform float u_skirt;

out vec3 v_position;
out vec2 v_paint_uv, v_uv;

void main() {
    vec3 local = position_hem.xyz;
    local.y -= position_hem.w * u_skirt;
    v_paint_uv = local.xz * u_paint_uv.xy + u_paint_uv.zw;
    v_uv = local.xz * u_texture_uv.xy + u_texture_uv.zw;
    v_position = (u_model * vec4(local, 1.0)).xyz;
    gl_Position = u_to_clip * vec4(v_position, 1.0);
}
