in vec2 v_uv;
in vec4 v_color;

uniform sampler2D u_image;

void main() {
    o_color = v_color * texture(u_image, v_uv);
}
