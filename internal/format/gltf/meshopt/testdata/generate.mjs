// Prints streams.json: made-up data as meshoptimizer's own encoder packs it and its own decoder unpacks it.
// Needs `npm install meshoptimizer`.
import { createHash } from "node:crypto";
import { MeshoptDecoder as decoder, MeshoptEncoder as encoder } from "meshoptimizer";

await Promise.all([encoder.ready, decoder.ready]);
let seed = 1;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const bytes = (array) => new Uint8Array(array.buffer);
const base64 = (data) => Buffer.from(data).toString("base64");
const streams = [];

function add(name, data, count, stride, mode, filter = "NONE") {
  const out = new Uint8Array(count * stride);
  decoder.decodeGltfBuffer(out, count, stride, data, mode, filter);
  // Decoders of quaternions may differ in the last place, so a hash will not do for those.
  const want = filter == "QUATERNION" ? { near: base64(out) } : { sha256: createHash("sha256").update(out).digest("hex") };
  streams.push({ name, mode, filter, count, stride, data: base64(data), ...want });
}
function attributes(name, data, stride, version, filter) {
  const count = data.length / stride;
  add(`${name} v${version}`, encoder.encodeVertexBufferLevel(data, count, stride, 3, version), count, stride, "ATTRIBUTES", filter);
}

const columns = [
  () => 7,
  (i) => i * 0x01010101 + (random(9) ? 0 : random(99)),
  (i) => (i * 150 + random(40)) * 0x10001,
  () => random(256) << 13,
  () => random(2) * (random(6) ? 0 : 1) + (random(2) << 8) + (random(7) << 16) + (random(256) << 24),
];
for (const version of [0, 1]) {
  attributes("two blocks", bytes(Uint32Array.from({ length: 5 * 275 }, (_, i) => columns[i % 5](Math.floor(i / 5)))), 20, version);
  attributes("wide", bytes(Uint32Array.from({ length: 64 * 35 }, (_, i) => (i % 64 == 63 ? i : 0))), 256, version);
  attributes("single", bytes(Uint32Array.of(0xdeadbeef)), 4, version);
}
const floats = (length) => Float32Array.from({ length }, () => (random(2001) - 1000) / 1000);
attributes("exponential", encoder.encodeFilterExp(floats(60).map((v, i) => v * 3 ** (i - 30)), 20, 12, 15), 12, 1, "EXPONENTIAL");
const turns = floats(80).map((v, i, all) => v / Math.hypot(...all.slice(i & ~3, (i & ~3) + 4)));
attributes("quaternion", encoder.encodeFilterQuat(turns, 20, 8, 12), 8, 0, "QUATERNION");

const grid = [];
for (let i = 0; i < 70; i++) if (i % 10 < 9) grid.push(i, i + 10, i + 1, i + 1, i + 10, i + 11);
const ordered = Uint32Array.from(grid);
encoder.reorderMesh(ordered, true, false);
const indices = [...ordered, ...ordered, ...grid, ...grid.toReversed(), ...Array.from({ length: 300 }, (_, i) => random(i < 240 ? 24 : 60000))];
for (const Type of [Uint16Array, Uint32Array]) {
  const data = bytes(Type.from(indices)), stride = Type.BYTES_PER_ELEMENT;
  add(`triangles of ${stride}`, encoder.encodeIndexBuffer(data, indices.length, stride), indices.length, stride, "TRIANGLES");
  add(`indices of ${stride}`, encoder.encodeIndexSequence(data.slice(-120 * stride), 120, stride), 120, stride, "INDICES");
}
console.log(`[\n${streams.map((s) => JSON.stringify(s)).join(",\n")}\n]`);
