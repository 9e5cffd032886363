// Layered ground in daylight. Far off it is just the tile's paint. Nearer, noise sharpens the edges
// between layers; nearest, the strongest layer's texture adds detail. Each stage only scales the one
// before, so each can fade out unseen.

in vec3 v_position;
in vec2 v_paint_uv;

#if Dense
in vec4 v_paint, v_relief, v_weights, v_more_weights;
#else
uniform sampler2D u_paint, u_relief, u_weights, u_more_weights;
#define v_paint texture(u_paint, v_paint_uv)
#define v_relief texture(u_relief, v_paint_uv)
#define v_weights texture(u_weights, v_paint_uv)
#define v_more_weights texture(u_more_weights, v_paint_uv)
#endif
#if NoiseAtlas
uniform sampler2D u_layers;
uniform mat3 u_layers_atlas;
#define layer_at(uv, layer) texture(u_layers, in_atlas(u_layers_atlas, uv, layer, false, true))
#else
uniform sampler2DArray u_layers;
#define layer_at(uv, layer) texture(u_layers, vec3(uv, layer))
#endif
uniform float u_paint_spacing;
uniform mat4 u_means, u_more_means;  // A column for each layer: its mean colour, and repeats per metre.
uniform vec4 u_roughness, u_more_roughness;
uniform vec3 u_canopy;
uniform float u_canopy_range;
uniform vec2 u_ranges;  // Metres at which sharpening, and detail, end.

float greatest(vec4 a, vec4 b) {
    vec4 most = max(a, b);
    return max(max(most.x, most.y), max(most.z, most.w));
}

void main() {
    vec4 paint = v_paint, relief = v_relief, weights = v_weights;
    vec3 normal = vec3(relief.x * 2.0 - 1.0, 0.0, relief.y * 2.0 - 1.0);
    normal.y = sqrt(max(1.0 - dot(normal, normal), 0.0));
    float metres = length(v_position);
    vec3 color = paint.rgb;

#if Layered
    // Cliffs take their pattern from the side, so that it does not stretch.
    vec3 place = v_position + u_place;
    vec2 plane = normal.y > 0.62 ? place.xz : vec2(abs(normal.x) > abs(normal.z) ? place.z : place.x, -place.y);
    float sharp = clamp(2.0 - 2.0 * metres / u_ranges.x, 0.0, 1.0);
    vec4 noise = (noise_at(plane / 128.0) - 0.5) * sharp;

#if Mixed
    vec4 soft = weights, more_soft = v_more_weights;
    soft.x = max(1.0 - dot(soft.yzw, vec3(1.0)) - dot(more_soft, vec4(1.0)), 0.0);
#else
    vec4 soft = vec4(1.0, 0.0, 0.0, 0.0), more_soft = vec4(0.0);
#endif
    vec4 push = vec4(noise.rg, -noise.rg) * 1.9;
    vec4 hard = soft * (1.0 + push), more_hard = more_soft * (1.0 + push.wzyx * 0.7 + noise.a * vec4(1.0, -1.0, 1.0, -1.0));
    float top = greatest(hard, more_hard);
    vec4 first = step(top, hard), more_first = step(top, more_hard);
    hard = max(hard - top * 0.72, 0.0);
    more_hard = max(more_hard - top * 0.72, 0.0);
    float total = dot(hard + more_hard, vec4(1.0)) + 1e-6;
    vec3 hard_mean = (u_means * hard + u_more_means * more_hard).rgb / total;
    vec3 soft_mean = (u_means * soft + u_more_means * more_soft).rgb + 1e-3;
    float rough = (dot(hard, u_roughness) + dot(more_hard, u_more_roughness)) / total;
    color *= mix(vec3(1.0), hard_mean / soft_mean, sharp) * (1.0 + noise.a * (0.22 + rough * 0.6) + noise.g * vec3(0.16, 0.04, 0.0));
    normal = normalize(normal + vec3(noise.r + noise.a, 0.0, noise.g - noise.a) * (0.14 + rough * 0.9));

#if Detailed
    vec4 mean = (u_means * first + u_more_means * more_first) / dot(first + more_first, vec4(1.0));
    float layer = greatest(first * vec4(0.0, 1.0, 2.0, 3.0), more_first * vec4(4.0, 5.0, 6.0, 7.0));
    // Bending the plane a little hides the repeats. Detail thins where two layers meet, hiding the join.
    vec3 detail = layer_at((plane + noise.gb * 1.2) * mean.a, layer).rgb / mean.rgb;
    float share = clamp(top * 0.28 / total * 1.5 - 0.35, 0.0, 1.0);
    color *= mix(vec3(1.0), detail, share * clamp(3.0 - 3.0 * metres / u_ranges.y, 0.0, 1.0));
#endif
#endif

    // Past the shadow map, woods shade their floor evenly. Past the last trees, they are the floor.
    float canopy = relief.a * smoothstep(0.35, 0.85, metres / u_canopy_range);
    float under_trees = relief.a * (1.0 - shadow_reach(metres)) * (1.0 - canopy);
    float sun = relief.b * (1.0 - 0.75 * under_trees) * unshadowed(v_position, metres);
    vec3 albedo = mix(color * color, u_canopy * (0.35 + paint.g * 2.0), canopy);
    vec3 light = u_sunlight * (max(dot(normal, u_sun), 0.0) * sun) + ambient_light(normal) * paint.a;
    float height = v_position.y;
#if Water
    // On a gentle shore, a simplified mesh would show its corners. The paint has the true depth.
    float wet = weights.x * 2.0 - 1.0;
    float trust = clamp(2.0 * metres / u_ranges.y - 1.0, 0.0, 1.0) * clamp(3.0 - 3.0 * abs(wet), 0.0, 1.0);
    height = mix(height, u_water_level - wet * u_paint_spacing, trust);
#endif
    o_color = vec4(seen(albedo * light, v_position, metres, relief.b, height), 1.0);
}
