in vec4 position_uv;
in vec4 color;

uniform vec2 u_size;

out vec2 v_uv;
out vec4 v_color;

void main() {
    v_uv = position_uv.zw;
    v_color = color;
    gl_Position = vec4((position_uv.xy / u_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
