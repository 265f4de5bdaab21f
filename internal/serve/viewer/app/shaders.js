// The two programs. Positions count from a tile's low corner, and offset makes them count from the eye.

/** What the surface program draws. */
export const styles = { level: 0, navmesh: 1, voxels: 2, outline: 3, footprint: 4 };
/** The kinds of a level's triangle, as column.go numbers them. A ceiling is not shown from behind. */
export const triangleKinds = { plain: 0, walkable: 1, ceiling: 2 };

export const surfaceShader = {
  vertex: `
    layout(location = 0) in vec4 corner; // w is a level triangle's kind, or an outline's opacity
    layout(location = 1) in vec3 colour;
    uniform mat4 projection;
    uniform vec3 offset;
    out vec4 local;
    out vec3 tint;

    void main() {
      local = corner;
      tint = colour;
      gl_Position = projection * vec4(corner.xyz + offset, 1.);
    }`,
  fragment: `
    in vec4 local;
    in vec3 tint;
    uniform float style, slice, flash, grid, tileSize, voxel, opacity, heightShading;
    uniform vec2 heights;
    out vec4 pixel;

    const vec3 sun = vec3(-.36, .78, .51);
    const vec3 floorGrey = vec3(.56, .58, .61), wallGrey = vec3(.68, .67, .65), flashColour = vec3(1., .96, .7);

    // Returns how much of the pixel a line at each whole number covers. Lines fade as they crowd together.
    vec3 lines(vec3 at) {
      vec3 width = fwidth(at);
      vec3 cover = 1. - smoothstep(vec3(0.), width + 1e-6, abs(fract(at + .5) - .5));
      return cover * step(1e-4, width) * (1. - smoothstep(.08, .3, width));
    }

    void main() {
      // Derivatives come first, since they are undefined in a branch.
      vec3 normal = normalize(cross(dFdx(local.xyz), dFdy(local.xyz)));
      vec3 cubeEdges = lines(local.xyz / voxel), borders = lines(local.xyz / tileSize);
      float border = max(borders.x, borders.z);
      float light = .52 + .16 * normal.y + .06 * normal.x + .4 * max(0., dot(normal, sun));
      if (local.y > slice) discard;

      pixel = vec4(tint * light, opacity);
      if (style == ${styles.level}.) {
        float kind = round(local.w);
        bool walkable = kind == ${triangleKinds.walkable}.;
        if (!gl_FrontFacing && kind == ${triangleKinds.ceiling}.) discard;
        pixel.rgb = (walkable ? floorGrey : wallGrey) * light;
        // The inside of a solid that the slice has cut is dark.
        if (!gl_FrontFacing && !walkable) pixel.rgb *= slice < 1e29 ? .4 : .85;
      } else if (style == ${styles.navmesh}.) {
        // Lower floors are darker, or storeys would run together.
        float depth = clamp((heights.y - local.y) / max(heights.y - heights.x, 20. * voxel), 0., 1.);
        pixel.rgb *= 1. + heightShading * (.3 - depth);
      } else if (style == ${styles.voxels}.) {
        pixel.rgb *= 1. - .25 * max(cubeEdges.x, max(cubeEdges.y, cubeEdges.z));
      } else if (style == ${styles.outline}.) {
        pixel = vec4(tint, local.w);
      } else {
        pixel.rgb = vec3(.13, .15, .18) + .06 * border;
        return;
      }
      pixel.rgb = mix(pixel.rgb, vec3(1.), .85 * grid * border);
      pixel.rgb = mix(pixel.rgb, flashColour, .8 * flash);
    }`,
};

/** Draws each stroke as a rectangle on the screen with round ends, since WebGL's lines are one pixel wide. */
export const strokeShader = {
  vertex: `
    layout(location = 0) in vec4 start; // w is the width
    layout(location = 1) in vec3 end;
    layout(location = 2) in vec3 colour;
    uniform mat4 projection;
    uniform vec3 offset;
    uniform vec2 halfScreen;
    uniform float widen, slice;
    out vec3 tint;
    out vec3 within; // pixels along and across the stroke, times w to undo the perspective, and w
    flat out vec2 size; // the length and half the width

    void main() {
      vec4 a = projection * vec4(start.xyz + offset, 1.), b = projection * vec4(end + offset, 1.);
      float aPastNear = a.z + a.w, bPastNear = b.z + b.w;
      if (aPastNear < 0. && bPastNear > 0.) a = mix(a, b, aPastNear / (aPastNear - bPastNear));
      if (bPastNear < 0. && aPastNear > 0.) b = mix(b, a, bPastNear / (bPastNear - aPastNear));

      vec2 run = (b.xy / b.w - a.xy / a.w) * halfScreen;
      size = vec2(length(run), (start.w + widen) / 2.);
      vec2 along = size.x > 1e-3 ? run / size.x : vec2(1., 0.), across = vec2(-along.y, along.x);
      vec2 corner = (vec2(gl_VertexID / 2, gl_VertexID % 2) * 2. - 1.) * (size.y + 1.);
      gl_Position = corner.x < 0. ? a : b;
      gl_Position.xy += (along * corner.x + across * corner.y) / halfScreen * gl_Position.w;
      within = vec3(corner.x + step(0., corner.x) * size.x, corner.y, 1.) * gl_Position.w;
      tint = colour;
      if (min(start.y, end.y) > slice) gl_Position = vec4(2., 2., 2., 1.); // out of view
    }`,
  fragment: `
    in vec3 tint, within;
    flat in vec2 size;
    uniform float opacity, brightness;
    out vec4 pixel;

    void main() {
      vec2 at = within.xy / within.z;
      float away = length(vec2(at.x - clamp(at.x, 0., size.x), at.y));
      pixel = vec4(tint * brightness, opacity * clamp(size.y + .5 - away, 0., 1.));
    }`,
};
