// The 3-D scene: the place, the vehicles, the rays and the beams.
import {Surface} from "./gl.js";
import {Mesh} from "./mesh.js";
import {Orbit} from "./orbit.js";
import {$, blank, colours, element, explainAbsence, stroke, vehicleColour, write} from "./paint.js";
import {grid, keepPlace} from "./place.js";
import {signalLamps} from "./streets.js";
import {add, axesOf, boxLines, clamp, dot, footprint, groundHeight, length, sub} from "./vector.js";

export class ScenePanel {
  panel = $("#scene");
  canvas = $("#scene > canvas");
  surface = Surface.on(this.canvas);

  /** `select` is called with the station or the receiver whose name was clicked. */
  constructor(changed, select) {
    this.orbit = new Orbit(this.canvas, changed);
    this.select = select;
    // A GPU may be reset, as after sleep. The address holds all that a reload needs.
    this.canvas.addEventListener("webglcontextlost", event => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => location.reload());
  }

  draw(view) {
    clearTimeout(this.sharpening);
    // Edges are smoothed by drawing more pixels. Without a GPU that waits until the picture stands still.
    const sharp = Math.max(2, devicePixelRatio);
    if (!this.surface?.emulated) return this.render(view, sharp);
    this.render(view, view.playing ? 0.7 : 1);
    this.canvas.classList.add("rough");
    if (!view.playing) this.sharpening = setTimeout(() => {
      this.render(view, sharp);
      this.canvas.classList.remove("rough");
    }, 300);
  }

  render(view, density) {
    const {surface} = this, {place, frame, track} = view;
    explainAbsence(this.panel, !surface ? "This browser has no WebGL 2, which the 3-D views need." :
      !frame.txM ? "This dataset gives no positions." : "");
    if (!surface || !frame.txM) return;
    if (place !== this.place) {
      this.kept?.release();
      Object.assign(this, {place, kept: keepPlace(surface, place)});
    }
    if (!this.orbit.moved) Object.assign(this.orbit, track.vantage);
    const lens = this.orbit.lens(), {kept} = this;
    surface.begin(lens, colours.panel, density);
    for (const vehicle of frame.vehicles) {
      const {id, body, centerM, sizeM} = vehicle;
      if (!lens.maySee(centerM, length(sizeM) / 2)) continue;
      surface.draw(kept.bodies[body],
        {solid: true, closed: true, originM: centerM, sizeM, axes: axesOf(vehicle), tint: vehicleColour(view, id)});
    }
    if ($("#buildings").checked) surface.draw(kept.standing, {solid: true, sunken: true});
    surface.draw(kept.floor, {solid: true, sunken: true});
    surface.draw(signalLamps(place, frame.signals), {solid: true});
    surface.draw(kept.paint);
    surface.draw(place.triangles.length ? kept.creases : grid(frame.txM, groundHeight(view)), {lines: true});
    surface.draw(props(view, lens));
    if ($("#returns").checked) {
      for (const cloud of frame.clouds) if (cloud.placed) surface.drawCloud(cloud, groundHeight(view));
    }
    if ($("#buildings").checked) surface.draw(kept.plants, {opacity: 0.35}); // rays pass through leaves
    const marks = sensorMarks(frame, lens);
    surface.draw(marks, {behind: true, opacity: 0.85}); // many lie inside a vehicle
    surface.draw(marks);
    const drawRays = chosen => {
      const mesh = rays(frame, frame.rays.filter(chosen), lens);
      surface.draw(mesh, {behind: true, opacity: 0.3});
      surface.draw(mesh);
    };
    // The lobes lie over the many faint rays, and under the few strong ones.
    drawRays(ray => ray.opacity < 1);
    if ($("#beams").checked && frame.pairs) surface.draw(lobes(frame, lens));
    drawRays(ray => ray.opacity === 1);
    this.drawTags(view, lens);
    drawAxes(lens);
  }

  drawTags({track, frame, place}, lens) {
    const tags = [{role: "station", name: track.station, atM: frame.txM},
      {role: "receiver", name: track.receiver, atM: frame.rxM}];
    const others = (role, name, atM) => {
      if (!tags.some(tag => tag.name === name) && track.links.some(link => link[role] === name)) {
        tags.push({role, name, atM});
      }
    };
    for (const {name, positionM} of place.stations) others("station", name, positionM);
    for (const {id, centerM, sizeM} of frame.vehicles) others("receiver", id, add(centerM, [0, 0, sizeM[2] / 2]));
    // Buttons are reused, or one could not be clicked while the snapshots play.
    const layer = $("#tags");
    while (layer.children.length < tags.length) layer.append(element("button", {tabIndex: -1}));
    [...layer.children].forEach((button, i) => {
      button.hidden = i >= tags.length || lens.depth(tags[i].atM) <= 0;
      if (button.hidden) return;
      const {role, name, atM} = tags[i], [x, y] = lens.project(atM);
      if (button.textContent !== name) button.textContent = name;
      Object.assign(button, {className: i < 2 ? "selected" : "", onclick: () => this.select({[role]: name})});
      button.style.transform = `translate(${x}px, ${y}px) translate(-50%, -165%)`;
    });
  }
}

/** Builds the shadows, the masts, and the box that the radio sees of the blocker. */
function props(view, lens) {
  const mesh = new Mesh(view.frame.txM);
  for (const vehicle of view.frame.vehicles) {
    if (!vehicle.flies) mesh.fan(footprint(vehicle, -0.499, 1.06), [0, 0, 0], 0.4);
    if (vehicleColour(view, vehicle.id) !== colours.blocked) continue;
    for (const lineM of boxLines(vehicle)) mesh.line(lens, lineM, 1.1, colours.blocked, 0.6);
  }
  const {rxM, vehicles} = view.frame, masts = [...view.place.stations];
  // A receiver whose vehicle is unknown would seem to float.
  if (!vehicles.some(({id}) => id === view.track.receiver)) {
    masts.push({footM: [rxM[0], rxM[1], groundHeight(view)], positionM: rxM});
  }
  for (const {footM, positionM} of masts) {
    mesh.line(lens, [footM, positionM], 3, colours.quiet);
    mesh.dot(lens, positionM, 4, colours.quiet);
  }
  return mesh;
}

/** Builds the radars' detections, and a pin at the place that the receiver's GNSS reports. */
function sensorMarks({txM, blips, fix}, lens) {
  const mesh = new Mesh(txM), byMotion = [[60, 160, 255], [205, 210, 220], [255, 130, 60]];
  if ($("#radar").checked) for (const {pointM, motion} of blips) mesh.dot(lens, pointM, motion ? 3.5 : 2, byMotion[motion + 1]);
  if (fix) {
    const levelM = fix.reportedM.with(2, fix.trueM[2]);
    mesh.line(lens, [fix.trueM, levelM], 1.5, colours.free);
    mesh.dot(lens, levelM, 4, colours.free);
  }
  return mesh;
}

function lobes({txM, rxM, pairs}, lens) {
  const mesh = new Mesh(txM), reachM = clamp(0.36 * length(sub(txM, rxM)), 4, lens.distanceM / 6);
  // The model's are a little longer, so that they show where both pairs have the same beam.
  for (const [lobePair, colour, lengthM] of [
    [pairs.chosenLobes, colours.chosen, 1.2 * reachM], [pairs.bestLobes, colours.best, reachM]]) {
    lobePair?.forEach((lobe, end) => {
      const antennaM = end ? rxM : txM, outlineM = lobe.map(offset => add(antennaM, offset, lengthM));
      mesh.fan([antennaM, ...outlineM], colour, 0.4);
      mesh.line(lens, outlineM, 2, colour, 0.9);
    });
  }
  return mesh;
}

/** Starts with the weakest ray, so that the strongest lies on top. */
function rays(frame, chosen, lens) {
  const mesh = new Mesh(frame.txM), widthPx = 3;
  for (const {linesM, colour, level, opacity} of chosen.toReversed()) {
    for (const lineM of linesM) {
      mesh.line(lens, lineM, widthPx * (0.5 + 0.5 * level), colour, opacity);
      for (const pointM of lineM.slice(1, -1)) mesh.dot(lens, pointM, widthPx * (0.6 + 0.4 * level), colour, opacity);
    }
  }
  for (const antennaM of [frame.txM, frame.rxM]) mesh.dot(lens, antennaM, 4.5, colours.text);
  return mesh;
}

function drawAxes(lens) {
  const {pen, width, height} = blank($("#axes"));
  const axes = [["x", [1, 0, 0], [255, 118, 108]], ["y", [0, 1, 0], [110, 216, 140]], ["z", [0, 0, 1], [120, 170, 255]]];
  for (const [name, axis, colour] of axes) {
    const at = radius => [width / 2 - radius * dot(axis, lens.left), height / 2 - radius * dot(axis, lens.up)];
    stroke(pen, [[...at(0), ...at(25)]], colour, 2);
    write(pen, name, ...at(34), "center", colour);
  }
}
