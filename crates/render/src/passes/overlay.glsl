VARYING vec2 v_uv;
VARYING vec4 v_color;

#ifdef VERTEX
in vec2 position, uv;
in vec4 color;
uniform vec2 u_size;

void main() {
    v_uv = uv;
    v_color = color;
    gl_Position = vec4((position / u_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
#else
uniform sampler2D u_image;
out vec4 o_color;

void main() {
    o_color = v_color * texture(u_image, v_uv);
}
#endif
