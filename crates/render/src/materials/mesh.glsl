#ifdef VERTEX
uniform mat4 u_model;
uniform mat3 u_normals;

#if AS_POINT
uniform vec3 u_point_position;
uniform float u_point_width;
const vec2 uv = vec2(0.0), second_uv = vec2(0.0);
const vec4 color = vec4(1.0);
#else
in vec3 position, normal;
in vec2 uv, second_uv;
in vec4 color;
#endif

#if INSTANCED
in vec3 instance_position;
in float instance_scale;
in vec4 instance_rotation;

vec3 rotated(vec3 vector) {
    return vector + 2.0 * cross(instance_rotation.xyz, cross(instance_rotation.xyz, vector) + instance_rotation.w * vector);
}
#else
const vec3 instance_position = vec3(0.0);
const float instance_scale = 1.0;
#define rotated(vector) (vector)
#endif

struct PlacedVertex {
    vec3 local;  // In the mesh's own space.
    vec3 position;
    vec3 normal;  // Of any length.
};

// Also puts it on the screen.
PlacedVertex place_vertex() {
    PlacedVertex placed;
#if AS_POINT
    placed.local = u_point_position;
#else
    placed.local = position;
#endif
    placed.position = (u_model * vec4(instance_position + rotated(placed.local) * instance_scale, 1.0)).xyz;
    gl_Position = u_to_clip * vec4(placed.position, 1.0);
#if AS_POINT
    // What shows of a far model is its top and its near side.
    placed.normal = vec3(0.0, 0.6, 0.0) - normalize(placed.position);
    gl_PointSize = max(u_point_width * instance_scale * length(u_model[1].xyz) * u_focal / gl_Position.w, 1.0);
#else
    placed.normal = u_normals * rotated(normal);
#endif
    return placed;
}
#endif
