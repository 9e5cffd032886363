uniform mat4 u_model;
uniform vec2 u_paint_per_metre, u_paint_origin;
uniform float u_skirt;

#ifdef VERTEX
in vec4 position_hem;

struct PlacedVertex {
    vec2 local;  // Metres east and south of the patch's origin.
    vec3 position;
    vec2 paint_uv;
};

// Also puts it on the screen.
PlacedVertex place_vertex() {
    vec3 local = position_hem.xyz;
    local.y -= position_hem.w * u_skirt;
    vec3 position = (u_model * vec4(local, 1.0)).xyz;
    gl_Position = u_to_clip * vec4(position, 1.0);
    return PlacedVertex(local.xz, position, local.xz * u_paint_per_metre + u_paint_origin);
}
#endif
