// Thin wrappers of WebGL's programs and buffers.

const bytesPerFloat = 4;

export class Program {
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #uniforms = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{vertex: string, fragment: string}} source
   */
  constructor(gl, source) {
    this.gl = gl;
    this.handle = gl.createProgram();
    const log =
      this.#attach(gl.VERTEX_SHADER, source.vertex) + this.#attach(gl.FRAGMENT_SHADER, source.fragment);
    gl.linkProgram(this.handle);
    if (!gl.getProgramParameter(this.handle, gl.LINK_STATUS)) {
      throw new Error(log + gl.getProgramInfoLog(this.handle));
    }
  }

  /**
   * Compiles a shader, and returns the compiler's remarks.
   * @param {number} type
   * @param {string} text
   */
  #attach(type, text) {
    const { gl } = this;
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${text}`);
    gl.compileShader(shader);
    gl.attachShader(this.handle, shader);
    return gl.getShaderInfoLog(shader) ?? '';
  }

  /** @param {string} name */
  #uniform(name) {
    if (!this.#uniforms.has(name)) this.#uniforms.set(name, this.gl.getUniformLocation(this.handle, name));
    return this.#uniforms.get(name) ?? null;
  }

  /** @param {number[][]} rows Those of the projection. */
  use(rows) {
    this.gl.useProgram(this.handle);
    this.gl.uniformMatrix4fv(this.#uniform('projection'), true, rows.flat());
  }

  /** @param {Record<string, number | number[]>} uniforms Each is a float, a vec2 or a vec3. */
  set(uniforms) {
    for (const [name, value] of Object.entries(uniforms)) {
      if (typeof value === 'number') this.gl.uniform1f(this.#uniform(name), value);
      else if (value.length === 2) this.gl.uniform2fv(this.#uniform(name), value);
      else this.gl.uniform3fv(this.#uniform(name), value);
    }
  }
}

/** Vertices, or instances, on the graphics card. */
export class Batch {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Float32Array} data
   * @param {number[]} sizes How many numbers each attribute has.
   * @param {boolean} instanced
   */
  constructor(gl, data, sizes, instanced = false) {
    const stride = sizes.reduce((sum, size) => sum + size);
    this.gl = gl;
    this.count = data.length / stride;
    this.buffer = gl.createBuffer();
    this.array = gl.createVertexArray();
    gl.bindVertexArray(this.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
    let offset = 0;
    sizes.forEach((size, location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, bytesPerFloat * stride, bytesPerFloat * offset);
      gl.vertexAttribDivisor(location, instanced ? 1 : 0);
      offset += size;
    });
  }

  /** @param {number} primitive */
  draw(primitive) {
    this.gl.bindVertexArray(this.array);
    this.gl.drawArrays(primitive, 0, this.count);
  }

  /** Draws four vertices for each instance. */
  drawRectangles() {
    this.gl.bindVertexArray(this.array);
    this.gl.drawArraysInstanced(this.gl.TRIANGLE_STRIP, 0, 4, this.count);
  }

  free() {
    this.gl.deleteVertexArray(this.array);
    this.gl.deleteBuffer(this.buffer);
  }
}
