// Vectors are arrays of x, y and z in the world's frame: right-handed, with z up.

export const add = (a, b, scale = 1) => [a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]];
export const sub = (a, b) => add(a, b, -1);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const length = a => Math.sqrt(dot(a, a));
export const unit = a => add([0, 0, 0], a, 1 / (length(a) || 1));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Returns a body's forward, left and up. Pitch lowers its nose, and roll then lowers its right side. */
export function axesOf({yawRad = 0, pitchRad = 0, rollRad = 0}) {
  const forward = [Math.cos(yawRad) * Math.cos(pitchRad), Math.sin(yawRad) * Math.cos(pitchRad), -Math.sin(pitchRad)];
  const level = [-Math.sin(yawRad), Math.cos(yawRad), 0];
  const left = add(add([0, 0, 0], level, Math.cos(rollRad)), cross(forward, level), Math.sin(rollRad));
  return [forward, left, cross(forward, left)];
}

/** Returns a point given in shares of a box, from -0.5 to 0.5 along forward, left and up. */
export const inBox = (box, ...shares) =>
  axesOf(box).reduce((pointM, axis, i) => add(pointM, axis, shares[i] * box.sizeM[i]), box.centerM);

/** Returns the four corners of a vehicle's box at one height, widened by a factor. */
export const footprint = (vehicle, up, factor = 1) =>
  [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([i, j]) => inBox(vehicle, i * factor / 2, j * factor / 2, up));

export function boxLines(vehicle) {
  const low = footprint(vehicle, -0.5), high = footprint(vehicle, 0.5);
  return [[...low, low[0]], [...high, high[0]], ...low.map((corner, i) => [corner, high[i]])];
}

/** Returns the height of the road under the receiver, or failing that under a station, or a guess. */
export function groundHeight({track, frame, place}) {
  const receiver = frame.vehicles.find(vehicle => vehicle.id === track.receiver);
  if (receiver && !receiver.flies) return receiver.centerM[2] - receiver.sizeM[2] / 2;
  return place.stations[0]?.footM[2] ?? (frame.rxM?.[2] ?? 0) - 1.6;
}
