// One triangle over the whole screen, behind everything.

uniform mat4 u_from_clip;
uniform float u_farthest;
uniform float u_side;  // 1 keeps what is above the horizon, -1 what is below, and 0 both.

out vec3 v_direction;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    v_direction = (u_from_clip * vec4(corner, 0.0, 1.0)).xyz;
    gl_ClipDistance[0] = v_direction.y * u_side;
    gl_Position = vec4(corner, u_farthest, 1.0);
}
