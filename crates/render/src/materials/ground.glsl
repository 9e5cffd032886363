// Far off, the ground is just the tile's paint. Nearer, noise sharpens the edges between layers; nearest, the strongest
// layer's texture adds detail. Each stage only scales the one before, so each can fade out unseen.

uniform sampler2D u_color_image, u_relief_image, u_weights_image, u_more_weights_image;
uniform float u_paint_spacing;
uniform vec3 u_view_axis;
uniform float u_kept_side;  // Of the depth at which the pattern starts: -1 is before it, 1 beyond it, and 0 both.

const float PATTERN_START = 60.0;

// The scene's `GroundTexel`.
struct GroundTexel {
    vec3 color;  // If SHARPENED, over the mean of the layers' colours.
    float sky;
    vec3 normal;
    float sun;
    float tree_cover;
    float water_depth;
    vec4 weights, more_weights;
};

// Reads what `GroundPaint` stores.
GroundTexel painted_at(vec2 uv) {
    vec4 color = textureLod(u_color_image, uv, 0.0);
    vec4 relief = textureLod(u_relief_image, uv, 0.0);
    vec4 weights = textureLod(u_weights_image, uv, 0.0);
    vec2 lean = relief.xy * 2.0 - 1.0;
    GroundTexel texel = GroundTexel(
        color.rgb, color.a, vec3(lean.x, sqrt(max(1.0 - dot(lean, lean), 0.0)), lean.y), relief.b, relief.a,
        weights.x * 2.0 - 1.0, vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0)
    );
#if SHARPENED && MIXED
    texel.more_weights = textureLod(u_more_weights_image, uv, 0.0);
    texel.weights = vec4(max(1.0 - dot(weights.yzw, vec3(1.0)) - dot(texel.more_weights, vec4(1.0)), 0.0), weights.yzw);
#endif
#if SHARPENED
    texel.color /= (u_means * texel.weights + u_more_means * texel.more_weights).rgb;
#endif
    return texel;
}

VARYING vec3 v_position;
#if DENSE
VARYING GroundTexel v_texel;
#else
VARYING vec2 v_paint_uv;
#endif
#if SHADOWED
VARYING vec3 v_shadow_place;
#endif
#if HAZED_AT_VERTICES
VARYING vec3 v_haze, v_clearness;
VARYING float v_unclouded;
#else
VARYING float v_air_density, v_edge_clearness;
#endif

#ifdef VERTEX
void main() {
    PlacedVertex placed = place_vertex();
    v_position = placed.position;
    gl_ClipDistance[0] = (gl_Position.w - PATTERN_START) * u_kept_side;
#if DENSE
    v_texel = painted_at(placed.paint_uv);
#else
    v_paint_uv = placed.paint_uv;
#endif
#if SHADOWED
    v_shadow_place = shadow_place(v_position);
#endif
    float metres = length(v_position) + 1e-6;
#if HAZED_AT_VERTICES
    v_clearness = 1.0 - hazy_share(clearness(v_position, metres));
    v_haze = haze_color(v_position / metres) * (1.0 - v_clearness);
    v_unclouded = unclouded(v_position);
#else
    v_air_density = air_density(v_position.y);
    v_edge_clearness = edge_clearness(v_position, metres);
#endif
}
#else
float greatest(vec4 a, vec4 b) {
    vec4 most = max(a, b);
    return max(max(most.x, most.y), max(most.z, most.w));
}

void sharpen(inout GroundTexel texel, inout float roughness, float metres) {
    // Cliffs take their pattern from the side, so that it does not stretch.
    vec3 place = v_position + u_place;
    vec3 normal = texel.normal;
    vec2 plane = normal.y > 0.62 ? place.xz : vec2(abs(normal.x) > abs(normal.z) ? place.z : place.x, -place.y);
    Footprint footprint = footprint_of(dFdx(plane), dFdy(plane));
    float sharp = clamp(2.0 - 2.0 * metres * u_sharp_fade, 0.0, 1.0);
    vec4 noise = (noise_within(plane / 128.0, footprint / 128.0) - 0.5) * sharp;

    // Noise pushes each layer's weight its own way, and only those near the greatest show.
    vec4 push = vec4(noise.rg, -noise.rg) * 1.9;
    vec4 weights = texel.weights * (1.0 + push);
    vec4 more_weights = texel.more_weights * (1.0 + push.wzyx * 0.7 + noise.a * vec4(1.0, -1.0, 1.0, -1.0));
    float top = greatest(weights, more_weights);
    float least = top * 0.72 * sharp;
    vec4 shares = max(weights - least, 0.0), more_shares = max(more_weights - least, 0.0);
    float per_share = 1.0 / (dot(shares + more_shares, vec4(1.0)) + 1e-6);
    vec4 mean = (u_means * shares + u_more_means * more_shares) * per_share;
    float rough = mean.a;
    texel.color *= mean.rgb * (1.0 + noise.a * (0.22 + rough * 0.6) + noise.g * vec3(0.16, 0.04, 0.0));
    texel.normal = normalize(normal + vec3(noise.r + noise.a, 0.0, noise.g - noise.a) * (0.14 + rough * 0.9));

#if DETAILED
    vec4 is_top = step(top, weights), more_is_top = step(top, more_weights);
    float layer = greatest(is_top * vec4(0.0, 1.0, 2.0, 3.0), more_is_top * vec4(4.0, 5.0, 6.0, 7.0));
    float repeats = greatest(is_top * u_repeats, more_is_top * u_more_repeats);
    // Bending the plane a little hides the repeats. Detail thins where two layers meet, hiding the join.
    vec4 detail = layer_within((plane + noise.gb * 1.2) * repeats, layer, footprint * repeats);
    float share = clamp((top - least) * per_share * 1.5 - 0.35, 0.0, 1.0) * clamp(3.0 - 3.0 * metres * u_detail_fade, 0.0, 1.0);
    texel.color *= detail.rgb * (detail.a * 8.0 * share) + (1.0 - share);
#if BUMPED
    vec3 bump = bump_within((plane + noise.gb * 1.2) * repeats, layer, footprint * repeats).rgb;
    vec2 lean = (bump.rg * 2.0 - 1.0) * share;
    vec3 on_cliff = abs(normal.x) > abs(normal.z) ? vec3(0.0, -lean.y, lean.x) : vec3(lean.x, -lean.y, 0.0);
    texel.normal = normalize(texel.normal + (normal.y > 0.62 ? vec3(lean.x, 0.0, lean.y) : on_cliff));
    roughness = mix(1.0, bump.b, share);
#endif
#endif
}

#if PATTERNED
// The paint has a sample for every few pixels. Between them, steep ground gets strata, ledges, gullies and outcrops, and
// a far wood gets crowns. Returns the share of the ground that those hide.
float add_pattern(inout GroundTexel texel, float metres) {
    vec3 place = v_position + u_place;
    vec3 normal = texel.normal;
    float wood = texel.tree_cover * clamp(metres * (u_canopy_fade * 2.2) - 0.5, 0.0, 1.0) * 8.0 - 1.0;
    bool is_wood = wood > 0.0;
    // A slope is seen from the nearest of eight sides, so that gullies run nearly straight down it.
    vec2 side = step(0.41 * abs(normal.xz), abs(normal.zx));
    side.y = normal.x * normal.z * side.x > 0.0 ? -side.y : side.y;
    vec2 uv = (is_wood ? place.xz : vec2(dot(place.xz, side) * 0.5, -place.y)) * (1.0 / 512.0);
    float pixel = metres * (1.0 / (450.0 * u_focal));
    vec4 pattern = pattern_within(uv, is_wood ? 1.0 : 0.0, footprint_of(vec2(pixel, 0.0), vec2(0.0, pixel))) - 0.5;

    float canopy = clamp(min(wood * 0.44 - 0.46 + 3.1 * pattern.a, wood), 0.0, 1.0);
    float near_fade = dot(v_position, u_view_axis) * (1.0 / PATTERN_START) - 1.0;
    float steep = clamp(min(min(4.3 - normal.y * 4.5, -wood), near_fade), 0.0, 1.0) * u_rock.a;
    // Turf is green and snow is white. Rock breaks through both.
    vec3 color = texel.color;
    float bare = clamp(min(1.3 - (color.g - max(color.r * 0.86, color.b)) * 14.0, 4.8 - color.b * 6.0), 0.0, 1.0);
    float outcrop = clamp(min(pattern.a * 10.8 + steep * 6.0 + bare * 3.6 - 6.9, steep * 4.0), 0.0, 1.0);
    float rocky = steep * max(0.6 + 0.8 * bare, 2.0 * outcrop);
    color = mix(mix(color, u_rock.rgb, outcrop * (1.0 - 0.75 * bare)), u_canopy * (0.6 + 0.9 * color.g), canopy);

    texel.color = color * (1.0 + pattern.r * (0.5 * rocky + 1.1 * canopy));
    // It is left a little long, so that the mean light is the same in every mipmap.
    texel.normal += vec3(side.x * pattern.g, pattern.b, side.y * pattern.g) * rocky + vec3(pattern.g, 0.0, pattern.b) * (1.8 * canopy);
    return canopy;
}
#endif

void main() {
#if DENSE
    GroundTexel texel = v_texel;
#else
    GroundTexel texel = painted_at(v_paint_uv);
#endif
#if HAZED_AT_VERTICES
    texel.sun *= v_unclouded;
#else
    texel.sun *= unclouded(v_position);
#endif
    float metres = length(v_position);
    float roughness = 1.0;
#if SHARPENED
    sharpen(texel, roughness, metres);
#endif

    // Past the shadow map, woods shade their floor as the paint says. Past the last trees, they are the floor.
#if PATTERNED
    float canopy = add_pattern(texel, metres);
    vec3 albedo = texel.color * texel.color;
#else
    float canopy = texel.tree_cover * smoothstep(0.35, 0.85, metres * u_canopy_fade);
    vec3 albedo = mix(texel.color * texel.color, u_canopy * u_canopy * (0.35 + texel.color.g * 2.0), canopy);
#endif
    float under_trees = texel.tree_cover * (1.0 - shadow_reach(metres)) * (1.0 - canopy);
    float sun = texel.sun * (1.0 - 0.85 * under_trees) * unshadowed(v_shadow_place, vec3(0.0), metres);
    sun *= max(dot(texel.normal, u_key_direction), 0.0);
    vec3 light = u_key_light * sun + ambient_light(texel.normal) * texel.sky;
    light = albedo * (1.0 - 0.3 * u_wetness) * (light + lamplight(v_position, texel.normal));
#if BUMPED
    // Blinn's highlight, which keeps its energy as it narrows.
    float gloss = 1.0 - roughness * (1.0 - 0.5 * u_wetness);
    float power = exp2(2.0 + 8.0 * gloss);
    float aligned = max(dot(texel.normal, normalize(u_key_direction - v_position / metres)), 1e-4);
    light += u_key_light * (sun * min(gloss * 4.0, 1.0) * 0.005 * (power + 8.0) * pow(aligned, power));
#endif

#if HAZED_AT_VERTICES
    o_color = vec4(tone_mapped(light * v_clearness + v_haze), 1.0);
#else
    float height = v_position.y;
#if BY_SEA
    // On a gentle shore, a simplified mesh would show its corners. The paint has the true depth.
    float trust = clamp(2.0 * metres * u_detail_fade - 1.0, 0.0, 1.0) * clamp(3.0 - 3.0 * abs(texel.water_depth), 0.0, 1.0);
    height = mix(height, u_sea_level - texel.water_depth * u_paint_spacing, trust);
#endif
    float clear = exp2(-metres * v_air_density) * v_edge_clearness;
    o_color = vec4(through_air(light, v_position, metres, clear, texel.sun, height), 1.0);
#endif
}
#endif
