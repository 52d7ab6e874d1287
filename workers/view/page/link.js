// The words over the scene: line of sight, distance and SNR, and which lobes are drawn.
import {$} from "./paint.js";
import {length, sub} from "./vector.js";

export function describeLink({frame, step, overview, track}) {
  const blocked = frame.blocker.startsWith("inside:") ? `Inside ${frame.blocker.slice("inside:".length)}` :
    frame.blocker ? `Blocked by ${frame.blocker}` : "Blocked";
  Object.assign($("#sight"), step.los === null ? {className: "", textContent: "Line of sight unknown"} :
    step.los ? {className: "free", textContent: "Line of sight"} : {className: "blocked", textContent: blocked});
  $("#range").textContent = [
    track.group && `group ${track.group}`,
    frame.txM && `${length(sub(frame.txM, frame.rxM)).toFixed(1)} m`,
    !overview.absent.includes("paths") && `${frame.paths} ${frame.paths === 1 ? "path" : "paths"}`,
    overview.detected && `${frame.vehicles.length} detections`,
    frame.fix && `GNSS off by ${length(sub(frame.fix.reportedM, frame.fix.trueM).with(2, 0)).toFixed(1)} m`,
    step.snrDB !== null && `SNR ${step.snrDB.toFixed(1)} dB`,
  ].filter(Boolean).map(fact => `· ${fact}`).join(" ");
  $("#legend .best").hidden = !frame.pairs?.bestLobes;
  $("#legend .chosen").hidden = !frame.pairs?.chosenLobes;
}
